import * as z from 'zod';

/** The words of each concern. They fit after "This would …, and". `about` is a name or a value, never prose from outside. */
const WORDS = {
  'bypasses-git': () => "it changes git's own files without going through git",
  'commit-may-fail': () =>
    'a hook may reject that commit, whose changes would then be lost (put && directly after the commit)',
  'push-options': () => 'its push options make the forge merge it or change its CI',
  'deletes-unmerged-branch': () => 'it deletes a branch that is not merged',
  'resets-branch': () => 'it resets the local branch, and drops commits that only that has',
  'skips-checks': () => 'it skips the required reviews and checks',
  'unforeseen-manifest': () => 'it could add any dependency (an edit of the file itself would show what changes)',
  'unreadable-manifest': () => 'a broken file can hide a dependency (mend the syntax in the same edit)',
  'hides-settings': () => 'settings that cannot be read no longer apply',
  'drops-policy': () => 'some of what it forbids or asks about would then pass',
  'unguarded-agent': () => 'it lets that agent act without asking',
  'privileged-container': () => 'it gives the container full power over this machine',
  'container-mount': (folder) => `it lets the container reach ${folder}`,
  'reverse-tunnel': () => 'it opens a way from that host into this machine',
  'loads-code': () => 'that loads other code into the programs that it starts',
  'given-address': (url) => `it is given the address ${url}`,
  'given-secret': () => 'it is given a secret',
  'only-rehearsed': () => 'only a rehearsal of the command showed that',
} satisfies Record<string, (about: string) => string>;

export type ConcernType = keyof typeof WORDS;

/** Why a person should look at an effect although its kind is harmless. */
export const Concern = z.union([
  z.strictObject({ type: z.enum(Object.keys(WORDS) as ConcernType[]), about: z.string().optional() }),
  // Records of the first release hold the words instead.
  z.string().brand('stored'),
]);
export type Concern = z.infer<typeof Concern>;

export function describeConcern(concern: Concern): string {
  return typeof concern === 'string' ? concern : WORDS[concern.type](concern.about ?? '');
}
