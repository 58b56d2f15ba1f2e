# Parses each text in a JSON array, and runs none. Prints whether it is valid and the commands in it.
param([Parameter(Mandatory)][string]$Path)

$results = foreach ($text in Get-Content -Raw -Encoding utf8 -LiteralPath $Path | ConvertFrom-Json) {
    $problems = $null
    $tree = [Management.Automation.Language.Parser]::ParseInput($text, [ref]$null, [ref]$problems)
    $calls = $tree.FindAll({ $args[0] -is [Management.Automation.Language.CommandAst] }, $true)
    $commands = foreach ($call in $calls | Where-Object { $_.GetCommandName() }) {
        $elements = $call.CommandElements
        $words = @($elements | ForEach-Object {
                if ($_ -is [Management.Automation.Language.StringConstantExpressionAst]) { $_.Value }
                elseif ($_ -is [Management.Automation.Language.CommandParameterAst] -and -not $_.Argument) {
                    "-$($_.ParameterName)"
                }
            })
        # Arguments are compared only where all of them are constant.
        @{ name = $call.GetCommandName(); words = if ($words.Count -eq $elements.Count) { , $words } }
    }
    @{ valid = -not $problems; commands = @($commands) }
}
ConvertTo-Json -InputObject @($results) -Depth 5 -Compress -EscapeHandling EscapeNonAscii
