# pre-commit lists no removed file, so a commit that only removes a helper or a spec needs `always_run`.
- id: bbcheck
  name: bbcheck
  description: Checks changed JavaScript and TypeScript against its specs. Builds bbcheck with cargo on first use.
  entry: scripts/pre-commit-hook lint --changed
  language: script
  always_run: true
  require_serial: true

- id: bbcheck-system
  name: bbcheck
  description: The same, with the bbcheck that is on the PATH.
  entry: bbcheck lint --changed
  language: system
  always_run: true
  require_serial: true
