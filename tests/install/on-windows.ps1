# Installs and uninstalls for real, the user's PATH in the registry included. Meant for a disposable machine.
param([Parameter(Mandatory)] [string] $Zip)
$ErrorActionPreference = 'Stop'

$installer = "$PSScriptRoot\..\..\windows\install.ps1"
$folder = "$env:LOCALAPPDATA\Programs\hookbelt"
function Get-RawPath { (Get-Item 'HKCU:\Environment').GetValue('Path', '', 'DoNotExpandEnvironmentNames') }

$before = Get-RawPath
& $installer -Archive $Zip
if ($folder -notin (Get-RawPath).Split(';')) { throw "PATH lacks ${folder}: $(Get-RawPath)" }
if ((hookbelt --version) -notlike 'hookbelt *') { throw 'hookbelt does not run' }

& $installer -Uninstall
if ((Get-RawPath) -cne $before) { throw "PATH was $before and is $(Get-RawPath)" }
if (Test-Path $folder) { throw "$folder is still there" }
