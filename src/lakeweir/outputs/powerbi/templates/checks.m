let
    Result = #table(type table [#"Number" = Int64.Type, #"Summary" = text, #"Figure" = text, #"Obstacle" = nullable text], {
<% for summary, figure, obstacle in checks %>
        {<< loop.index >>, << summary | text >>, << figure | text >>, << obstacle | text if obstacle else "null" >>}<< "," if not loop.last >>
<% endfor %>
    })
in
    Result
