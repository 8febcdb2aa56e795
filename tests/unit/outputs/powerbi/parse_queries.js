// Given the folder of the packages, and a JSON list of M on standard input, prints each one's error.
const parser = require(`${process.argv[2]}/@microsoft/powerquery-parser`);

async function errorOf(query) {
  const result = await parser.TaskUtils.tryLexParse(parser.DefaultSettings, query);
  return parser.TaskUtils.isParseStageOk(result) ? null : result.error.message;
}

const queries = JSON.parse(require("fs").readFileSync(0, "utf8"));
Promise.all(queries.map(errorOf)).then((errors) => console.log(JSON.stringify(errors)));
