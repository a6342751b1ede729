// Which of a project's files can run when compose builds and starts services. A container sees only what is copied or
// mounted into it, so a project that starts just its database runs none of its own code.
import path from 'node:path';
import { parseDocument } from 'yaml';
import * as z from 'zod';
import { BARE_IMAGES } from '../../../catalog/programs';
import type { Invocation } from '../invocation';
import { composeFilesOf } from './docker-settings';

const MOST_FILES = 100;

/** A variable could come from an ignored `.env`, so one may stand only where it starts nothing. */
const Fixed = z.string().regex(/^(?:[^$]|\$\$)*$/);
const Command = z.union([Fixed, z.array(Fixed)]).optional();
const Local = Fixed.regex(/^[^:~]*$/);
const oneOrMore = <Item extends z.ZodType>(item: Item) => z.union([z.array(item), item.transform((one) => [one])]);
const anyValue = (keys: string) => Object.fromEntries(keys.split(' ').map((key) => [key, z.unknown().optional()]));

/** Any other key may bring in more: `extends`, `secrets`, `develop`, `privileged`, `volumes_from`. */
const Service = z.strictObject({
  ...anyValue('environment ports expose restart container_name hostname networks labels profiles platform user'),
  ...anyValue('shm_size mem_limit ulimits tmpfs logging extra_hosts stop_grace_period init'),
  image: Fixed.optional(),
  build: z
    .union([
      z.strictObject({ context: Local.default('.'), dockerfile: Local.optional(), ...anyValue('args target') }),
      Local.transform((context) => ({ context, dockerfile: undefined })),
    ])
    .optional(),
  command: Command,
  entrypoint: Command,
  healthcheck: z.looseObject({ test: Command }).optional(),
  env_file: oneOrMore(Local).default([]),
  depends_on: z.union([z.array(z.string()), z.looseObject({}).transform(Object.keys)]).default([]),
  volumes: z
    .array(
      z.union([
        Fixed.transform((text) => (/^[./~].*:/.test(text) ? text.replace(/:.*/s, '') : undefined)),
        z
          .looseObject({ type: z.string(), source: Fixed.optional() })
          .transform(({ type, source }) => (type === 'bind' ? source : undefined)),
      ]),
    )
    .default([]),
});

const Project = z.strictObject({
  ...anyValue('version name networks'),
  services: z.record(z.string(), z.unknown()),
  // A driver's options can make a named volume of any folder.
  volumes: z.record(z.string(), z.strictObject(anyValue('name external driver labels')).nullable()).nullish(),
});

/** The files that say what these services run, and those that they could run. Nothing where that may be any file. */
export async function filesRunByCompose(use: Invocation): Promise<string[] | undefined> {
  const { disk, context, settled } = use.prediction;
  const definitions = composeFilesOf(use);
  const [first] = definitions;
  if (!first || !settled || use.has('--project-directory --env-file')) return undefined;
  const folder = path.dirname(first);
  const settings = await Promise.all([folder, use.call.cwd].map((at) => disk.readText(path.join(at, '.env'))));
  const variables = [...use.call.env.keys(), ...Object.keys(context.workspace.environment ?? {}), ...settings];
  if (variables.some((text) => /\bCOMPOSE_(FILE|ENV_FILES)\b/.test(text ?? ''))) return undefined;

  const projects = await Promise.all(definitions.map(async (file) => projectIn((await disk.readText(file)) ?? '')));
  if (projects.includes(undefined)) return undefined;
  const all = projects.flatMap((project) => Object.entries(project?.services ?? {}));
  const named = use.operands.map(({ text }) => text);
  const isChosen = named.length > 0 && named.every((word) => all.some(([name]) => name === word));
  const started = new Set(isChosen ? named : all.map(([name]) => name));
  const places = [...definitions];
  for (const name of started) {
    const parts = all.filter(([other]) => other === name);
    for (const [, part] of parts) {
      const service = Service.safeParse(part).data;
      // Of a build that several files describe, Writ does not work out the sum.
      if (!service || (service.build && parts.length > 1)) return undefined;
      const { build, image, command, entrypoint, healthcheck, env_file, volumes, depends_on } = service;
      for (const other of depends_on) started.add(other);
      places.push(...[...env_file, ...volumes].flatMap((file) => (file ? use.prediction.toolPath(folder, file) : [])));
      if (!build) continue;
      const source = path.resolve(folder, build.context);
      const dockerfile = path.resolve(source, build.dockerfile ?? 'Dockerfile');
      // Under a name of its own, another service could start the image.
      const isIdle = !(image ?? command ?? entrypoint ?? healthcheck) && onlyCopies(await disk.readText(dockerfile));
      places.push(dockerfile, ...(isIdle ? [] : [source]));
    }
  }
  const files = new Set<string>();
  for (const place of places) {
    // A folder that holds the repository or lies outside it is not listed to learn that it is too much.
    if (use.prediction.zone(place) !== 'workspace' || disk.entry(path.join(place, '.git'))) return undefined;
    const below = disk.filesBelow(place);
    if (!below || files.size + below.length > MOST_FILES) return undefined;
    for (const file of below) files.add(file);
  }
  return [...files];
}

function projectIn(text: string): z.infer<typeof Project> | undefined {
  const document = parseDocument(text, { merge: true });
  try {
    const parts = Object.entries(document.toJS()).filter(([key]) => !key.startsWith('x-'));
    return document.errors.length + document.warnings.length > 0 ? undefined : Project.parse(Object.fromEntries(parts));
  } catch {
    return undefined;
  }
}

/** Where a copied file could take the place of a program, a library or a start-up file. */
const SYSTEM_FOLDER = /^\/(?:$|(?:s?bin|lib\w*|etc|root|go|opt|usr(?!\/src\/))(?:\/|$))/;

/** Whether a Dockerfile only puts files beside a program that starts none of them. */
function onlyCopies(dockerfile: string | undefined): boolean {
  // A directive chooses another program to read the file.
  if (dockerfile === undefined || /\$|<<|^\W*#\s*\w+\s*=/m.test(dockerfile)) return false;
  let folder = '/';
  const lines = dockerfile.replace(/^\s*#.*/gm, '').replace(/\\\r?\n/g, ' ');
  return (lines.match(/\S.*/g) ?? []).every((line) => {
    const [instruction = '', ...words] = line.match(/[^\s"',[\]]+/g) ?? [];
    const place = path.posix.resolve(folder, words.at(-1) ?? '');
    switch (instruction.toUpperCase()) {
      case 'FROM':
        folder = '/';
        return BARE_IMAGES.includes(words[0]?.replace(/[:@].*/, '') ?? '') && !line.includes('onbuild');
      case 'WORKDIR':
        folder = place;
        return true;
      case 'COPY':
        return !SYSTEM_FOLDER.test(place);
      default:
        return /^(EXPOSE|LABEL|USER)$/i.test(instruction);
    }
  });
}
