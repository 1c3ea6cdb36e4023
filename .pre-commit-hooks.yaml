- id: bbcheck
  name: bbcheck
  description: Checks changed JavaScript and TypeScript against its specs. Builds bbcheck with cargo on first use.
  entry: bbcheck lint --changed
  language: rust
  files: \.([cm]?[jt]s|[jt]sx|ya?ml|json)$
  require_serial: true

- id: bbcheck-system
  name: bbcheck
  description: The same, with the bbcheck that is on the PATH.
  entry: bbcheck lint --changed
  language: system
  files: \.([cm]?[jt]s|[jt]sx|ya?ml|json)$
  require_serial: true
