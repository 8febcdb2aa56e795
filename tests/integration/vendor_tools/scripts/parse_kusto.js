// Gives each query's errors, and the columns of its result: parse_kusto.js NODE_MODULES
const folder = `${process.argv[2]}/@kusto/language-service-next`;
require(`${folder}/bridge.min.js`);
require(`${folder}/Kusto.Language.Bridge.min.js`);

const { GlobalState, KustoCode, Symbols } = Kusto.Language;
const { tables, queries } = JSON.parse(require("fs").readFileSync(0, "utf8"));
const listed = (list) => Array.from({ length: list.Count }, (_, at) => list.getItem(at));

const symbols = Object.entries(tables).map(([name, columns]) =>
  Symbols.TableSymbol.From(`(${columns})`).WithName(name),
);
const globals = GlobalState.Default.WithDatabase(new Symbols.DatabaseSymbol.ctor("logs", symbols));

function read(query) {
  const code = KustoCode.ParseAndAnalyze(query, globals);
  const columns = code.ResultType?.Columns ? listed(code.ResultType.Columns) : [];
  return {
    errors: listed(code.GetDiagnostics()).map((each) => each.Message),
    columns: Object.fromEntries(columns.map((each) => [each.Name, each.Type.Name])),
  };
}

console.log(JSON.stringify(queries.map(read)));
