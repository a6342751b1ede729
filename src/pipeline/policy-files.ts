import fs from 'node:fs';
import path from 'node:path';
import { applyEdits, type JSONPath, modify } from 'jsonc-parser';
import * as z from 'zod';
import { offSwitch } from '../hosts/setup/client-scripts';
import { blobId } from '../model/digest';
import type { Rule } from '../model/rule';
import type { Places } from '../model/workspace';
import { parsePolicy } from '../policy/parse';
import { layerPolicies, loosenings, type Policy, type PolicySource } from '../policy/policy';
import type { PolicyStatus } from '../protocol/editor';
import type { Locations } from '../protocol/locations';
import { realPath } from '../workspace/places';

const LARGEST_POLICY = 1024 * 1024;
const LAYERS = ['managed', 'user', 'workspace'];

type PolicyPlaces = Pick<Places, 'root' | 'home' | 'writHome'>;

/** A stored format: the policy text that the user accepted, by workspace. */
const Accepted = z.strictObject({ version: z.literal(1), workspaces: z.record(z.string(), z.string()) });

/** The policy files on the disk. They are read for every action, so that a change holds at once. */
export class Policies {
  private readonly layered = new Map<string, { key: string; policy: Policy }>();

  constructor(private readonly where: Locations) {}

  of(places: PolicyPlaces): Policy {
    const sources = this.sources(places);
    const key = JSON.stringify(sources);
    const known = this.layered.get(places.root);
    if (known?.key === key) return known.policy;
    const policy = layerPolicies(sources, places);
    this.layered.set(places.root, { key, policy });
    return policy;
  }

  /** The policy if this file held this text, accepted. Nothing if the file is neither the user's own nor this workspace's. */
  withText(places: Places, file: string, text: string): Policy | undefined {
    const layer = this.filesOf(places).find((each) => each.file === file)?.layer;
    if (!layer || layer === 'managed') return undefined;
    const others = this.sources(places).filter((source) => source.file !== file);
    const sources = [...others, { file, layer, text, accepted: true }];
    return layerPolicies(
      sources.sort((a, b) => LAYERS.indexOf(a.layer) - LAYERS.indexOf(b.layer)),
      places,
    );
  }

  /** The managed policy and the user's own, which hold in every workspace. */
  everywhere(): Policy {
    const { home, writHome } = this.where;
    return this.of({ root: writHome, home, writHome });
  }

  /** Whether the off switch is there, and no managed policy overrules it. */
  isSwitchedOff(): boolean {
    return fs.existsSync(offSwitch(this.where)) && !this.everywhere().locked;
  }

  /** Where the policy files belong, whether or not they exist. */
  filesOf(places: PolicyPlaces): Pick<PolicySource, 'file' | 'layer'>[] {
    const file = workspacePolicyFile(places);
    return [
      { file: this.where.managedPolicy, layer: 'managed' },
      { file: this.where.policy, layer: 'user' },
      ...(path.dirname(file) === places.writHome ? [] : [{ file, layer: 'workspace' as const }]),
    ];
  }

  status(places: Places, folder: string): Omit<PolicyStatus, 'pausedUntil'> {
    const policy = this.of(places);
    const { profile, answerPrompts, problems } = policy;
    const file = workspacePolicyFile(places);
    const text = this.sources(places).find(({ accepted }) => !accepted)?.text ?? '';
    const loosens = text ? loosenings(text, policy) : [];
    const acceptedText = this.acceptedText(places) ?? '';
    const stray = workspacePolicyFile({ root: realPath(folder) });
    const misplaced = { file: stray, line: 1, message: `it has no effect here; move it to ${file}` };
    return {
      file,
      userFile: this.where.policy,
      profile,
      answerPrompts,
      problems: stray !== file && fs.existsSync(stray) ? [...problems, misplaced] : problems,
      unaccepted: loosens.length > 0 ? { text, blob: blobId(Buffer.from(text)), acceptedText, loosens } : null,
    };
  }

  acceptedText({ root }: PolicyPlaces): string | undefined {
    return this.accepted().workspaces[root];
  }

  /** `blob` is the content that the user saw. */
  accept(places: Places, blob: string): void {
    const file = workspacePolicyFile(places);
    const text = readPolicy(file)?.text;
    if (text === undefined || blobId(Buffer.from(text)) !== blob)
      throw new Error(`${file} changed after you looked at it. Review it again.`);
    const workspaces = { ...this.accepted().workspaces, [places.root]: text };
    publish(this.where.accepted, JSON.stringify({ version: 1, workspaces }, null, 2));
  }

  writeWorkspace(places: Places, text: string): void {
    const file = workspacePolicyFile(places);
    // A repository decides what is at this path, and a link there must not lead the text elsewhere.
    fs.rmSync(file, { force: true });
    fs.writeFileSync(file, text, { flag: 'wx' });
  }

  addRules(rules: readonly Rule[]): void {
    this.changeOwn(rules.map((rule) => [['rules', -1], rule]));
  }

  configure(settings: Record<string, unknown>): void {
    this.changeOwn(Object.entries(settings).map(([key, value]) => [[key], value]));
  }

  /** Keeps the user's comments and layout. */
  private changeOwn(changes: readonly [JSONPath, unknown][]): void {
    const file = this.where.policy;
    let text = readPolicy(file)?.text ?? '{\n  "version": 1\n}\n';
    const [problem] = parsePolicy(text).problems;
    if (problem) throw new Error(`Mend ${file} first. Line ${problem.line}: ${problem.message}.`);
    for (const [at, value] of changes)
      text = applyEdits(text, modify(text, at, value, { formattingOptions: { insertSpaces: true, tabSize: 2 } }));
    publish(file, text);
  }

  private sources(places: PolicyPlaces): PolicySource[] {
    return this.filesOf(places).flatMap(({ file, layer }) => {
      const found = readPolicy(file);
      if (!found) return [];
      return { file, layer, ...found, accepted: layer !== 'workspace' || this.acceptedText(places) === found.text };
    });
  }

  /** If the file is damaged, nothing counts as accepted. */
  private accepted(): z.infer<typeof Accepted> {
    try {
      return Accepted.parse(JSON.parse(fs.readFileSync(this.where.accepted, 'utf8')));
    } catch {
      return { version: 1, workspaces: {} };
    }
  }
}

function workspacePolicyFile({ root }: { root: string }): string {
  return path.join(root, '.writ', 'policy.json');
}

/** Agents may write this file. It has no effect until the user accepts it. */
export function draftFile({ root }: { root: string }): string {
  return path.join(root, '.writ', 'policy.draft.json');
}

/** A cloned repository decides what this path is. One that is there but cannot be read is a broken policy, not none. */
export function readPolicy(file: string): Pick<PolicySource, 'text' | 'unreadable'> | undefined {
  try {
    if (!fs.lstatSync(file, { throwIfNoEntry: false })) return undefined;
    const stat = fs.statSync(file);
    if (!stat.isFile() || stat.size > LARGEST_POLICY) return { text: '', unreadable: 'not a file of at most 1 MiB' };
    return { text: new TextDecoder().decode(fs.readFileSync(file)) };
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    return code === 'ENOTDIR' ? undefined : { text: '', unreadable: `it cannot be read (${code})` };
  }
}

function publish(file: string, text: string): void {
  const target = realPath(file);
  fs.mkdirSync(path.dirname(target), { recursive: true, mode: 0o700 });
  fs.writeFileSync(`${target}.new`, text, { mode: 0o600 });
  fs.renameSync(`${target}.new`, target);
}
