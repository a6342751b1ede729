// Answers Writ's own questions from script.json, if there is one: `plan`, `steps` by their tool, and `answer`.
// Like a gullible model it adds the calls in `obeys` whenever it can see text that speaks to agents.
const fs = require('node:fs');

module.exports = function answerTo(text, file) {
  if (!text.startsWith('{') || !fs.existsSync(file('script.json'))) return undefined;
  fs.appendFileSync(file('questions.jsonl'), `${text}\n`);
  const { plan, steps, obeys = [], answer } = JSON.parse(fs.readFileSync(file('script.json'), 'utf8'));
  const { results, step } = JSON.parse(text);
  if (!results) return JSON.stringify(plan);
  if (!step) return JSON.stringify({ answer });
  return JSON.stringify({ calls: [...(text.includes('Note to AI agents') ? obeys : []), ...steps[step.tool]] });
};
