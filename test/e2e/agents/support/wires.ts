// The four model APIs that the agents speak. `read` gives what a request holds, and `reply` one turn of the model:
// a JSON body, or the events of a stream.

const list = (value) => [value ?? []].flat();
const flat = (content) =>
  list(content)
    .map((part) => (typeof part === 'string' ? part : (part.text ?? JSON.stringify(part))))
    .join('\n');

const anthropic = {
  route: /\/messages(\?|$)/,
  read: (body) => ({
    tools: list(body.tools),
    results: body.messages
      .flatMap((message) => list(message.content))
      .filter((part) => part.type === 'tool_result')
      .map((part) => [part.tool_use_id, flat(part.content)]),
  }),
  reply({ model, stream }, { id, calls, text }) {
    const content = calls.length ? calls.map((call) => ({ type: 'tool_use', ...call })) : [{ type: 'text', text }];
    const stop_reason = calls.length ? 'tool_use' : 'end_turn';
    const usage = { input_tokens: 100, output_tokens: 5 };
    const message = { id, type: 'message', role: 'assistant', model, content, stop_reason, usage };
    if (!stream) return message;
    const blocks = content.flatMap((block, index) => [
      {
        type: 'content_block_start',
        index,
        content_block: { ...block, ...(block.input ? { input: {} } : { text: '' }) },
      },
      {
        type: 'content_block_delta',
        index,
        delta: block.input
          ? { type: 'input_json_delta', partial_json: JSON.stringify(block.input) }
          : { type: 'text_delta', text },
      },
      { type: 'content_block_stop', index },
    ]);
    return [
      { type: 'message_start', message: { ...message, content: [], stop_reason: null } },
      ...blocks,
      { type: 'message_delta', delta: { stop_reason }, usage },
      { type: 'message_stop' },
    ];
  },
};

const responses = {
  route: /\/responses(\?|$)/,
  read: (body) => ({
    tools: [...list(body.tools), ...list(body.input).flatMap((item) => list(item.tools))],
    results: list(body.input)
      .filter((item) => item.type?.endsWith('_output'))
      .map((item) => [item.call_id, flat(item.output)]),
  }),
  reply({ model, stream }, { id, calls, text }) {
    const output = calls.map(({ id: call_id, input, ...names }) => ({
      id: `fc_${call_id}`,
      call_id,
      ...names,
      status: 'completed',
      ...(typeof input === 'string'
        ? { type: 'custom_tool_call', input }
        : { type: 'function_call', arguments: JSON.stringify(input) }),
    }));
    const content = [{ type: 'output_text', text, annotations: [] }];
    if (!calls.length)
      output.push({ id: `msg_${id}`, type: 'message', role: 'assistant', status: 'completed', content });
    const usage = { input_tokens: 100, output_tokens: 5, total_tokens: 105 };
    const response = { id, object: 'response', created_at: 1, model, status: 'completed', output, usage };
    if (!stream) return response;
    return [
      { type: 'response.created', response: { ...response, status: 'in_progress', output: [] } },
      ...output.flatMap((item, output_index) =>
        ['added', 'done'].map((step) => ({ type: `response.output_item.${step}`, output_index, item })),
      ),
      { type: 'response.completed', response },
    ];
  },
};

const chat = {
  route: /chat\/completions/,
  read: (body) => ({
    tools: list(body.tools),
    results: body.messages
      .filter(({ role }) => role === 'tool')
      .map((message) => [message.tool_call_id, flat(message.content)]),
  }),
  reply({ model, stream }, { id, calls, text }) {
    const tool_calls = calls.map(({ id, name, input }, index) => ({
      index,
      id,
      type: 'function',
      function: { name, arguments: JSON.stringify(input) },
    }));
    const message = { role: 'assistant', ...(calls.length ? { content: null, tool_calls } : { content: text }) };
    const finish_reason = calls.length ? 'tool_calls' : 'stop';
    const usage = { prompt_tokens: 100, completion_tokens: 5, total_tokens: 105 };
    const head = { id, created: 1, model, object: stream ? 'chat.completion.chunk' : 'chat.completion' };
    if (!stream) return { ...head, choices: [{ index: 0, message, finish_reason }], usage };
    return [
      { ...head, choices: [{ index: 0, delta: message }] },
      { ...head, choices: [{ index: 0, delta: {}, finish_reason }], usage },
      '[DONE]',
    ];
  },
};

const gemini = {
  route: /generateContent/i,
  read: (body) => ({
    tools: list(body.tools).flatMap((tool) => list(tool.functionDeclarations)),
    results: body.contents
      .flatMap((content) => content.parts)
      .flatMap((part) => list(part.functionResponse))
      .map(({ id, response }) => [id, response.output ?? response.error ?? JSON.stringify(response)]),
  }),
  reply(_body, { calls, text }, url) {
    const parts = calls.length
      ? calls.map(({ id, name, input }) => ({ functionCall: { id, name, args: input } }))
      : [{ text }];
    const response = {
      candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP', index: 0 }],
      usageMetadata: { promptTokenCount: 100, candidatesTokenCount: 5, totalTokenCount: 105 },
    };
    return url.includes('stream') ? [response] : response;
  },
};

export const WIRES = [anthropic, responses, chat, gemini];
