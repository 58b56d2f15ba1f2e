//! The cmdlets that the model knows.

use crate::text::among;

/// The parameters of all these cmdlets. An abbreviation means the first that it fits.
pub(super) const PARAMETERS: &str = "recurse force path|filepath= lp|pspath|literalpath= destination|destinationpath= \
    value|inputobject= wi|whatif append filter= include= exclude= pattern= encoding= newname= name= itemtype|type= \
    childpath= outfile= infile= uri= method= body= headers= command= args|argumentlist= workingdirectory= verb= windowstyle= \
    totalcount|head|first= tail|last= delimiter= context= depth= width= credential= ea|erroraction= \
    ev|errorvariable= wa|warningaction= ov|outvariable= variable= typename= quiet file directory raw nonewline parent leaf";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Remove,
    Copy,
    Move,
    Rename,
    Read,
    Search,
    Write,
    Append,
    New,
    Object,
    List,
    Item,
    Location,
    JoinPath,
    Command,
    Alias,
    Print,
    /// Passes on some of its input.
    Filter,
    ForEach,
    Evaluate,
    Start,
    Download,
}

const CMDLETS: &[(&str, Kind)] = &[
    ("remove-item", Kind::Remove),
    ("copy-item compress-archive expand-archive", Kind::Copy),
    ("move-item", Kind::Move),
    ("rename-item", Kind::Rename),
    ("get-content import-csv import-clixml format-hex import-powershelldatafile", Kind::Read),
    ("select-string", Kind::Search),
    ("set-content out-file tee-object clear-content export-csv export-clixml", Kind::Write),
    ("add-content", Kind::Append),
    ("new-item", Kind::New),
    ("new-object", Kind::Object),
    ("get-childitem", Kind::List),
    ("get-item resolve-path convert-path", Kind::Item),
    ("set-location push-location pop-location get-location", Kind::Location),
    ("join-path", Kind::JoinPath),
    ("get-command", Kind::Command),
    ("set-alias new-alias", Kind::Alias),
    ("write-output out-string", Kind::Print),
    ("where-object select-object sort-object", Kind::Filter),
    ("foreach-object", Kind::ForEach),
    ("invoke-expression", Kind::Evaluate),
    ("start-process", Kind::Start),
    ("invoke-webrequest invoke-restmethod", Kind::Download),
];

pub(super) fn kind(program: &str) -> Option<Kind> {
    // Only a cmdlet has a dash, and most commands are none.
    let cmdlet = Some(program).filter(|program| program.contains('-'))?;
    CMDLETS.iter().find(|(names, _)| among(names, cmdlet)).map(|(_, kind)| *kind)
}
