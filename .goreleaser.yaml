version: 2
project_name: todosync

before:
  hooks:
    - sh -c 'rm -rf .cache/manual && mkdir -p .cache/manual/completions'
    - sh -c 'for shell in bash zsh fish powershell; do go run ./cmd/todosync completion $shell > .cache/manual/completions/todosync.$shell; done'
    - sh -c 'go test ./cmd/todosync -run TestManPages -man "$PWD/.cache/manual/man" && gzip -9n .cache/manual/man/*.1'

builds:
  - main: ./cmd/todosync
    env: [CGO_ENABLED=0]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.version={{ .Version }}"]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]

archives:
  - format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - README.md
      - docs/*
      - { src: .cache/manual/completions/*, dst: completions }
      - { src: .cache/manual/man/*, dst: man }

nfpms:
  - formats: [deb]
    description: Mirror Markdown plans and agents' task lists into pi's todos
    maintainer: The todosync authors
    license: MIT
    section: devel
    contents:
      - { src: LICENSE, dst: /usr/share/doc/todosync/copyright }
      - { src: .cache/manual/man/*, dst: /usr/share/man/man1/ }
      - { src: .cache/manual/completions/todosync.bash, dst: /usr/share/bash-completion/completions/todosync }
      - { src: .cache/manual/completions/todosync.zsh, dst: /usr/share/zsh/vendor-completions/_todosync }
      - { src: .cache/manual/completions/todosync.fish, dst: /usr/share/fish/vendor_completions.d/todosync.fish }

checksum:
  name_template: checksums.txt
