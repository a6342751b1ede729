import type { Operation } from '../../model/action';
import type { Field } from '../../model/field';
import { excerpt } from '../../model/text';
import { wordsOf } from '../../model/words';
import type { Prediction } from '../prediction';
import { shownUrl } from '../programs/network/request';
import { browserServer } from './browser';
import { inputsOf, type KnownServer, resultOf, type ToolCall } from './call';
import { followCode } from './code';
import { databaseServer } from './databases';
import { actingFields, readingFields, referenceServer } from './fields';
import { forgeServer } from './forges';
import { fileSystemServer, namedFiles, pathsOf } from './local-files';
import { readsByName, verbOf } from './verbs';

const KNOWN_SERVERS: KnownServer[] = [fileSystemServer, databaseServer, forgeServer, browserServer, referenceServer];

/** Classifies a tool by the policy, then by its server, then by its verb. `calledAs` is the host's name for it, which policies use. */
export async function predictToolCall(
  prediction: Prediction,
  calledAs: string,
  { server, name, input }: Extract<Operation, { type: 'tool' }>,
): Promise<void> {
  const { trust } = prediction.context;
  const rule = trust.tool(calledAs) ?? trust.tool(name);
  const words = wordsOf(name);
  const call: ToolCall = {
    prediction,
    server,
    name,
    words,
    fullName: [...wordsOf(server ?? ''), ...words],
    input,
    inputs: inputsOf(input),
    rule,
  };
  if (rule?.kind === 'read') return reportReading(call);
  // A policy that nobody has accepted can call a tool an effect, so that must take none of its other effects away.
  if (rule) await reportActing(call);
  for (const known of KNOWN_SERVERS) if (await known(call)) return;
  if (readsByName(call)) reportReading(call);
  else if (!rule) await reportActing(call);
}

function reportReading(call: ToolCall): void {
  const { prediction, name } = call;
  const fields = readingFields(call);
  const url = fields.find(({ type }) => type === 'url')?.value;
  prediction.report({
    kind: 'tool.read',
    summary: `call ${excerpt(name)}`,
    target: name,
    verb: call.words.join(' '),
    fields,
  });
  prediction.shows([resultOf(call, url ? { kind: 'web', name: shownUrl(url), url } : {}), ...namedFiles(call)]);
}

async function reportActing(call: ToolCall): Promise<void> {
  const { prediction, name } = call;
  const { printsOnly, ...code } = await followCode(call);
  prediction.report({
    kind: 'tool.call',
    summary: `call ${excerpt(name)}`,
    target: name,
    server: call.server,
    verb: verbOf(call),
    fields:
      code.stakes === 'ordinary' && !call.rule ? readingFields(call) : [...actingFields(call), ...pathsElsewhere(call)],
    carries: namedFiles(call),
    // A policy that calls the tool an effect wants a request for every call.
    ...(call.rule ? { loss: code.loss } : code),
  });
  prediction.shows([resultOf(call, printsOnly && !call.rule ? { kind: 'command' } : {})]);
}

/** A path outside the workspace, or in a hidden folder, where files run or instruct later. */
function pathsElsewhere(call: ToolCall): Field[] {
  const { prediction } = call;
  return pathsOf(call)
    .filter(
      (file) =>
        prediction.zone(file) === 'elsewhere' ||
        (prediction.zone(file) === 'workspace' && /(?:^|\/)\.\w/.test(prediction.shown(file))),
    )
    .map((file) => ({ name: 'path', type: 'path', value: prediction.shown(file), role: 'protected' }));
}
