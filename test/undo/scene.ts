import fs from 'node:fs';
import path from 'node:path';
import { vi } from 'vitest';
import { blobId } from '../../src/model/digest';
import { editorMethods } from '../../src/service/editor-methods';
import { openMachine, put } from '../support/machine';
import { openService, openSession } from '../support/session';

export const prose = (tag, lines = 20) =>
  Array.from({ length: lines }, (_, n) => `${tag} line ${n} about ${tag}${n * 7}\n`).join('');

const FILES = {
  'package.json': '{"name":"shop","scripts":{"test":"node test.js","format":"prettier --write ."}}\n',
  '.gitignore': 'local/\ndist/\n*.sqlite\n.env\n',
  'test.js': 'console.log(1);\n',
  'cart.js': prose('cart'),
  'tax.js': prose('tax'),
};

/** A repository, an agent at work in it, and a window on it. */
export async function openScene({ files = {}, ...repository } = {}, machine = openMachine()) {
  const root = machine.repository({ files: { ...FILES, ...files }, ...repository });
  const at = (name) => path.join(root, name);
  const scene = {
    machine,
    root,
    at,
    notices: [],
    sh: (script) => machine.sh(root, script),
    read: (name) => (fs.existsSync(at(name)) ? fs.readFileSync(at(name), 'utf8') : null),
    save: (name, text) => put(at(name), text),
    append: (name, text) => fs.appendFileSync(at(name), text),
    /** A new service takes over, with nothing but what the last one left on the disk. */
    restart() {
      for (const { decision } of scene.service?.snapshots.openCalls() ?? [])
        scene.service.snapshots.stopWatching(decision.id);
      scene.service = openService(machine);
      scene.editor = editorMethods(scene.service);
      scene.service.windows.tell = (event) => event.type === 'escape' && scene.notices.push(...event.messages);
      [scene.agent, scene.other] = ['one', 'two'].map((name) =>
        openSession(machine, root, { service: scene.service, id: `${name}-${path.basename(root)}` }),
      );
    },
    /** Runs a command even if Writ asks, as after a yes in the host's prompt. `does` stands in for its program. */
    async run(command, { does = () => scene.sh(command), agent = scene.agent } = {}) {
      const decision = await agent.propose(command);
      await does(decision);
      return { ...decision, feedback: await agent.finish(command, decision.call) };
    },
    write: (name, content, agent = scene.agent) =>
      agent.call({ tool: 'Write', input: { file_path: at(name), content } }),
    verdict: async (command) => (await scene.agent.propose(command)).verdict,
    /** Each outcome with its names. By default it undoes the newest request. */
    async undo(request = {}) {
      const id = scene.agent.history().prompts.at(-1).id;
      const report = await scene.editor.undo({ id, ...request });
      const names = (outcome) =>
        report.items.filter((item) => item.outcome === outcome).map(({ name }) => name.replace(`${root}/`, ''));
      return { ...report, restored: names('restored'), removed: names('removed'), left: names('left') };
    },
    /** Waits until the service has seen the latest save of a watched file. */
    hasSeen: (name) =>
      vi.waitUntil(
        () =>
          scene.service.snapshots
            .openCalls()
            .some(({ saves }) => saves.versions.get(at(name))?.at(-1)?.toString() === scene.read(name)),
        20_000,
      ),
    /** Saves a file as another editor would, and waits until the service has a copy of that version. */
    async saveAndRest(name, text) {
      const versions = () =>
        scene.service.snapshots.openCalls().flatMap(({ passing }) => passing.versions.get(at(name)) ?? []);
      const blob = blobId(Buffer.from(text));
      const isKept = () => versions().some((version) => version.blob === blob);
      // A watch may not have begun yet.
      await vi.waitUntil(() => isKept() || void scene.save(name, text), { timeout: 20_000, interval: 700 });
    },
  };
  scene.restart();
  await scene.agent.prompt('Work on the cart.');
  await scene.other.prompt('Work on the tax.');
  return scene;
}
