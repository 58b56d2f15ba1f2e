# Fails on a syntax error in the named scripts, and on what Windows PowerShell 5.1 would not read.
$ErrorActionPreference = 'Stop'
$newerThan5 = 'AndAnd', 'OrOr', 'QuestionMark', 'QuestionQuestion', 'QuestionQuestionEquals', 'QuestionDot', 'QuestionLBracket'

$problems = foreach ($script in $args) {
    $tokens = $errors = $null
    $null = [Management.Automation.Language.Parser]::ParseFile((Convert-Path $script), [ref] $tokens, [ref] $errors)
    $errors | ForEach-Object { "${script}:$($_.Extent.StartLineNumber): $($_.Message)" }
    $tokens | Where-Object Kind -In $newerThan5 | ForEach-Object {
        "${script}:$($_.Extent.StartLineNumber): $($_.Text) needs PowerShell 7"
    }
    Select-String -Path $script -Pattern '[^\x00-\x7F]' -CaseSensitive | ForEach-Object {
        "${script}:$($_.LineNumber): not ASCII, and 5.1 reads a script in the local code page"
    }
}
$problems
exit [int] [bool] $problems
