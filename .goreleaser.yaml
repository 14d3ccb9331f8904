# `goreleaser release --snapshot --clean` builds everything into dist/, and publishes nothing.
version: 2
project_name: tanks

before:
  hooks:
    - rm -rf .build
    - go run ./tui/cli/manual .build
    - gzip -9nr .build/man

# The default begins with the last tag, and dpkg refuses a version that does not begin with a digit.
snapshot:
  version_template: "{{ .Major }}.{{ .Minor }}.{{ .Patch }}+git{{ .CommitTimestamp }}.{{ .ShortCommit }}"

builds:
  - env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X tanks/tui/cli.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - README.md
      - docs
      - { src: .build/man/*, dst: man, strip_parent: true }
      - { src: .build/completions/*, dst: completions, strip_parent: true }

nfpms:
  - formats: [deb]
    file_name_template: "{{ .ConventionalFileName }}"
    section: games
    maintainer: '{{ envOrDefault "DEB_MAINTAINER" "The tanks maintainers" }}'
    description: |-
      multiplayer tank battle for the terminal
      One to eight players defend a base together or fight each other, on one
      keyboard, over a network or through SSH.
    contents:
      - { src: .build/man/*, dst: /usr/share/man/man6/ }
      - { src: .build/completions/tanks.bash, dst: /usr/share/bash-completion/completions/tanks }
      - { src: .build/completions/tanks.zsh, dst: /usr/share/zsh/vendor-completions/_tanks }
      - { src: .build/completions/tanks.fish, dst: /usr/share/fish/vendor_completions.d/tanks.fish }
      - { src: README.md, dst: /usr/share/doc/tanks/README.md }
      - { src: docs, dst: /usr/share/doc/tanks/docs, type: tree }
      - { src: .packaging/tanks.service, dst: /usr/lib/systemd/system/tanks.service }
      - { src: .packaging/server.toml, dst: /etc/tanks/server.toml, type: config|noreplace, file_info: { mode: 0600 } }
    scripts:
      postinstall: .packaging/postinst
      preremove: .packaging/prerm
