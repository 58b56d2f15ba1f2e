PackageIdentifier: "{{publisher}}.hookbelt"
PackageVersion: "{{version}}"
InstallerType: zip
NestedInstallerType: portable
NestedInstallerFiles:
  - RelativeFilePath: hookbelt.exe
    PortableCommandAlias: hookbelt
Installers:
  - Architecture: x64
    InstallerUrl: "{{x64_url}}"
    InstallerSha256: "{{x64_sha256}}"
  - Architecture: arm64
    InstallerUrl: "{{arm64_url}}"
    InstallerSha256: "{{arm64_sha256}}"
ManifestType: installer
ManifestVersion: 1.6.0
