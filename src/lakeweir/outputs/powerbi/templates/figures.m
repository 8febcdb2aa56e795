let
    Result = #table(type table [#"_" = text], {})
in
    Result
