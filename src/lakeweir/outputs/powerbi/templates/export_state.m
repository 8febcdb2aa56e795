let
    Document = Reconciliation(),
    Rows = if Document = null then {{"Export", "No reconciliation.json was found, so no total is checked"}} else List.Combine({
        {{"As of", Document[as_of]}},
        List.Zip({Record.FieldNames(Document[ladder]), Record.FieldValues(Document[ladder])}),
        List.Transform(Document[open_problems], each {"Open problem", _})
    }),
    Result = #table(type table [#"Subject" = text, #"Standing" = nullable text], Rows)
in
    Result
