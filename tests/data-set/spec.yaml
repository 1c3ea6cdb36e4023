constraints:
  pure: { pure: true }
  fast: { time: O(n log n) }
