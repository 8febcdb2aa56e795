let
    Document = Reconciliation(),
    Ours = {<< tables | map("text") | join(", ") >>},
    // A total's place in this list is the number by which the measure Export loaded knows it.
    Loaded = {
<% for table, column in loaded %>
        {<< table | text >>, << column | text if column else "null" >>}<< "," if not loop.last >>
<% endfor %>
    },
    Row = (name, column, currency, total) => {
        name,
        if column = null then "(rows)" else column,
        currency,
        Currency.From(Decimal.From(total, "en-US")),
        List.PositionOf(Loaded, {name, column}) + 1
    },
    RowsOf = (entry) => {Row(entry[#"table"], null, null, entry[rows])}
        & List.Transform(entry[totals], each Row(entry[#"table"], [column], [currency], [sum])),
    Entries = if Document = null then {} else List.Select(Document[tables], each List.Contains(Ours, [#"table"])),
    Result = #table(type table [#"Table" = text, #"Figure" = text, #"Currency" = nullable text, #"Total" = Currency.Type, #"Number" = Int64.Type], List.Combine(List.Transform(Entries, RowsOf)))
in
    Result
