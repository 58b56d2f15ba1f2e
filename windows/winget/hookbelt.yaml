PackageIdentifier: "{{publisher}}.hookbelt"
PackageVersion: "{{version}}"
DefaultLocale: en-US
ManifestType: version
ManifestVersion: 1.6.0
