<% set step = namespace(last="Chosen") %>
let
    Chosen = Table.SelectColumns(GoldTable(<< table | text >>), {
<% for name in reads %>
        << name | text >><< "," if not loop.last >>
<% endfor %>
    }),
<% if days %>
    Wanted = Window(),
    FirstDay = Wanted[First],
    LastDay = Wanted[Last],
    // Plain comparisons, ahead of every other step, fold into the warehouse's query.
    Recent = Table.SelectRows(Chosen, each
<% for day in days %>
        << "or " if not loop.first >>(<< day | field >> <> null and << day | field >> >= FirstDay and << day | field >> <= LastDay)
<% endfor %>
    ),
<% set step.last = "Recent" %>
<% endif %>
<% if key %>
    Keyed = Table.SelectRows(Chosen, each << key | field >> <> null),
<% if latest %>
    // Table.Distinct keeps the first row only of a table that is buffered.
    Ordered = Table.Buffer(Table.Sort(Keyed, {{<< latest | text >>, Order.Descending}})),
<% endif %>
<% if columns[key].kind.name == "TEXT" %>
    // The model ignores case, and would refuse two keys that differ only by it.
    Unique = Table.Distinct(<< "Ordered" if latest else "Keyed" >>, {<< key | text >>, Comparer.OrdinalIgnoreCase}),
<% else %>
    Unique = Table.Distinct(<< "Ordered" if latest else "Keyed" >>, {<< key | text >>}),
<% endif %>
<% set step.last = "Unique" %>
<% endif %>
<% for column in columns.values() if column.formula %>
    Added<< loop.index >> = Table.AddColumn(<< step.last >>, << column.name | text >>, each << column.formula >>),
<% set step.last = "Added" ~ loop.index %>
<% endfor %>
<% if unloaded %>
    Kept = Table.RemoveColumns(<< step.last >>, {<< unloaded | map("text") | join(", ") >>}),
<% set step.last = "Kept" %>
<% endif %>
<% if times %>
    // Changing the type alone would give the time in the zone of whichever machine refreshes.
    InUtc = Table.TransformColumns(<< step.last >>, {
<% for name in times %>
        {<< name | text >>, each if _ is datetimezone then DateTimeZone.RemoveZone(DateTimeZone.ToUtc(_)) else _}<< "," if not loop.last >>
<% endfor %>
    }),
<% set step.last = "InUtc" %>
<% endif %>
    Typed = Table.TransformColumnTypes(<< step.last >>, {
<% for name, column in columns.items() %>
        {<< name | text >>, << column.kind.m >>}<< "," if not loop.last >>
<% endfor %>
    }),
    Named = Table.RenameColumns(Typed, {
<% for name in renamed %>
        {<< name | text >>, << columns[name].name | text >>}<< "," if not loop.last >>
<% endfor %>
    })
in
    Named
