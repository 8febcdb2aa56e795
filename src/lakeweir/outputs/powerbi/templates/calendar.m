let
    Span = Days(),
    Wanted = Window(),
    Dates = if Span[Last] = null then {} else List.Dates(Span[First], Duration.Days(Span[Last] - Span[First]) + 1, #duration(1, 0, 0, 0)),
    Rows = List.Transform(Dates, each {
        _,
        Date.Year(_),
        Date.ToText(_, "yyyy-MM", "en-US"),
        Date.StartOfWeek(_, Day.Monday),
        _ >= Wanted[First] and _ <= Wanted[Last]
    }),
    Result = #table(type table [#"Date" = date, #"Year" = Int64.Type, #"Month" = text, #"Week" = date, #"Has detail" = logical], Rows)
in
    Result
