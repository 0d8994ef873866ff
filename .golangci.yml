version: "2"
linters:
  default: standard
  enable: [errorlint, gocritic, misspell, nilerr, nolintlint, revive, unconvert, unparam, usetesting]
  settings:
    errcheck:
      # Closing a file that was only read, and printing, have no failure worth handling.
      exclude-functions: [(*os.File).Close, fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    nolintlint:
      require-explanation: true
      require-specific: true
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt]
