#Requires -Version 5.1
<#
.SYNOPSIS
Installs hookbelt for the current user, or removes it. It needs no administrator.

.PARAMETER Archive
The path or URL of a release's .zip. The copy of this script in a release knows that release's archives.

.PARAMETER Sha256
The archive's checksum. By default it is looked up in the SHA256SUMS beside the archive.

.PARAMETER Destination
The folder for hookbelt.exe. The default is %LOCALAPPDATA%\Programs\hookbelt.

.PARAMETER NoPath
Leave the user's PATH alone.

.PARAMETER Uninstall
Remove hookbelt.exe, and the PATH entry if this script added it.

.EXAMPLE
.\install.ps1 -Archive .\hookbelt-x86_64-pc-windows-msvc.zip
#>
[CmdletBinding()]
param(
    [string] $Archive,
    [string] $Sha256,
    [string] $Destination,
    [switch] $NoPath,
    [switch] $Uninstall
)

function Get-ReleaseArchive {
    # The release fills this in.
    $releaseUrl = ''
    if (-not $releaseUrl) {
        throw 'Name a release archive: install.ps1 -Archive PATH-OR-URL'
    }
    # A 32-bit PowerShell reports the machine's own architecture in the second variable.
    $cpu = if ('ARM64' -in $env:PROCESSOR_ARCHITECTURE, $env:PROCESSOR_ARCHITEW6432) { 'aarch64' } else { 'x86_64' }
    "$releaseUrl/hookbelt-$cpu-pc-windows-msvc.zip"
}

# .NET resolves a relative path against the process's folder, not PowerShell's location.
function Resolve-FullPath([string] $Path) {
    $ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($Path)
}

function Copy-FromSource([string] $Source, [string] $Target) {
    if ($Source -notmatch '^https?://') {
        [IO.File]::Copy((Resolve-FullPath $Source), $Target)
        return
    }
    # Windows PowerShell may offer only protocols that servers now refuse. 0 leaves the choice to the system.
    if ([Net.ServicePointManager]::SecurityProtocol -ne 0) {
        [Net.ServicePointManager]::SecurityProtocol = [Net.ServicePointManager]::SecurityProtocol -bor 'Tls12'
    }
    try {
        $response = Invoke-WebRequest -Uri $Source -UseBasicParsing
    } catch {
        throw "Cannot download ${Source}: $($_.Exception.Message)"
    }
    [IO.File]::WriteAllBytes($Target, $response.RawContentStream.ToArray())
}

function Find-Checksum([string] $Source, [string] $Scratch) {
    $name = ($Source -split '[\\/]')[-1]
    $listing = $Source.Substring(0, $Source.Length - $name.Length) + 'SHA256SUMS'
    $copy = [IO.Path]::Combine($Scratch, 'SHA256SUMS')
    try {
        Copy-FromSource $listing $copy
    } catch {
        throw "No checksum for ${name}: cannot read $listing. Put the release's SHA256SUMS there, or pass -Sha256."
    }
    foreach ($line in [IO.File]::ReadAllLines($copy)) {
        if ($line -match '^([0-9a-f]{64}) [ *](.+)$' -and $Matches[2].Trim() -eq $name) {
            return $Matches[1]
        }
    }
    throw "$listing does not list $name. Keep the archive's original name, or pass -Sha256."
}

# Get-FileHash is missing from a Windows PowerShell that was started by PowerShell 7.
function Get-Checksum([string] $Path) {
    $hash = [Security.Cryptography.SHA256]::Create().ComputeHash([IO.File]::ReadAllBytes($Path))
    [BitConverter]::ToString($hash).Replace('-', '').ToLowerInvariant()
}

function Expand-Program([string] $Zip, [string] $Target) {
    Add-Type -AssemblyName System.IO.Compression.FileSystem
    $contents = [IO.Compression.ZipFile]::OpenRead($Zip)
    try {
        $entry = $contents.GetEntry('hookbelt.exe')
        if (-not $entry) {
            throw 'The archive holds no hookbelt.exe. Take the one with "windows" in its name.'
        }
        [IO.Compression.ZipFileExtensions]::ExtractToFile($entry, $Target, $true)
    } finally {
        $contents.Dispose()
    }
}

# A running program can be renamed but not deleted, and a hook may be running at any moment.
function Remove-Program([string] $Program) {
    if ([IO.File]::Exists($Program)) {
        [IO.File]::Move($Program, "$Program.$([guid]::NewGuid().ToString('n')).old")
    }
    foreach ($old in [IO.Directory]::GetFiles([IO.Path]::GetDirectoryName($Program), 'hookbelt.exe.*.old')) {
        try { [IO.File]::Delete($old) } catch { Write-Verbose "$old is still running; the next install removes it." }
    }
}

# [Environment]::GetEnvironmentVariable would expand every %NAME% in the value for good.
function Get-UserPath {
    [string] (Get-Item 'HKCU:\Environment').GetValue('Path', '', 'DoNotExpandEnvironmentNames')
}

function Set-UserPath([string] $Value) {
    [Microsoft.Win32.Registry]::SetValue('HKEY_CURRENT_USER\Environment', 'Path', $Value, 'ExpandString')
    # Changing any variable through .NET tells Explorer to read them all again.
    [Environment]::SetEnvironmentVariable('HOOKBELT_INSTALLER', [NullString]::Value, 'User')
}

function Test-PathEntry([string] $Entry, [string] $Folder) {
    [Environment]::ExpandEnvironmentVariables($Entry).Trim(' ', '"').TrimEnd('\', '/') -eq $Folder
}

function Add-PathEntry([string] $List, [string] $Folder) {
    if (@($List.Split(';') | Where-Object { Test-PathEntry $_ $Folder }).Count) { $List }
    elseif (-not $List) { $Folder }
    elseif ($List.EndsWith(';')) { "$List$Folder;" }
    else { "$List;$Folder" }
}

function Remove-PathEntry([string] $List, [string] $Folder) {
    @($List.Split(';') | Where-Object { -not (Test-PathEntry $_ $Folder) }) -join ';'
}

function Install-Program([string] $Source, [string] $Expected, [string] $Program) {
    $scratch = [IO.Path]::Combine([IO.Path]::GetTempPath(), [IO.Path]::GetRandomFileName())
    $null = [IO.Directory]::CreateDirectory($scratch)
    try {
        $zip = [IO.Path]::Combine($scratch, 'archive.zip')
        Copy-FromSource $Source $zip
        if (-not $Expected) { $Expected = Find-Checksum $Source $scratch }
        $actual = Get-Checksum $zip
        if ($actual -ne $Expected.Trim()) {
            throw "The checksum of $Source is $actual, not $Expected. Nothing was installed."
        }
        $null = [IO.Directory]::CreateDirectory([IO.Path]::GetDirectoryName($Program))
        Expand-Program $zip "$Program.new"
        Remove-Program $Program
        [IO.File]::Move("$Program.new", $Program)
    } finally {
        [IO.Directory]::Delete($scratch, $true)
    }
}

function Invoke-Installer([string] $Archive, [string] $Sha256, [string] $Destination, [switch] $NoPath, [switch] $Uninstall) {
    # Set here, so that `irm | iex` leaves the caller's preferences as they were.
    Set-StrictMode -Version 3
    $ErrorActionPreference = 'Stop'
    $ProgressPreference = 'SilentlyContinue'

    if (-not $Destination) { $Destination = [IO.Path]::Combine($env:LOCALAPPDATA, 'Programs', 'hookbelt') }
    $folder = (Resolve-FullPath $Destination).TrimEnd('\', '/')
    $program = [IO.Path]::Combine($folder, 'hookbelt.exe')
    # A folder that was on PATH before has to stay there after an uninstall.
    $addedToPath = [IO.Path]::Combine($folder, 'hookbelt.added-to-path')

    if ($Uninstall) {
        if (-not ([IO.File]::Exists($program) -or [IO.File]::Exists($addedToPath))) {
            return "hookbelt is not installed in $folder."
        }
        Remove-Program $program
        if (-not $NoPath -and [IO.File]::Exists($addedToPath)) {
            Set-UserPath (Remove-PathEntry (Get-UserPath) $folder)
            [IO.File]::Delete($addedToPath)
        }
        if (-not [IO.Directory]::GetFileSystemEntries($folder)) { [IO.Directory]::Delete($folder) }
        return "Removed hookbelt from $folder. Your Claude Code settings were not changed."
    }

    if (-not $NoPath -and $folder.Contains(';')) { throw "A folder with ';' in its name cannot go on PATH: $folder" }
    if (-not $Archive) { $Archive = Get-ReleaseArchive }
    Install-Program $Archive $Sha256 $program
    "Installed $program"
    if ($NoPath) { return }

    $before = Get-UserPath
    $after = Add-PathEntry $before $folder
    if ($after -cne $before) {
        Set-UserPath $after
        [IO.File]::WriteAllText($addedToPath, '')
        'Added it to your PATH. Terminals, editors and Claude Code see it once they are restarted.'
    }
    $env:Path = Add-PathEntry $env:Path $folder
    'Next, in a project: hookbelt init'
}

# Dot-sourcing only defines the functions.
if ($MyInvocation.InvocationName -ne '.') {
    Invoke-Installer -Archive $Archive -Sha256 $Sha256 -Destination $Destination -NoPath:$NoPath -Uninstall:$Uninstall
}
