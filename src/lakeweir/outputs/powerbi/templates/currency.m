let
    Found = List.Combine({
<% for each in summaries %>
<% if each.currency.column %>
        GoldValues(<< each.name | text >>, << each.currency.column | text >>)<< "," if not loop.last >>
<% else %>
        {<< each.currency.code | text >>}<< "," if not loop.last >>
<% endif %>
<% endfor %>
    }),
    Codes = List.Distinct(List.Transform(Found, each Text.Upper(Text.TrimEnd(_)))),
    Result = #table(type table [#"Currency" = text], List.Transform(Codes, each {_}))
in
    Result
