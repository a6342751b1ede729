import path from 'node:path';
import { subject } from '../../../model/answer';
import { excerpt } from '../../../model/text';
import { type Data, literal, originsOf } from '../../data';
import { protectedField } from '../../finding';
import { shownUrl } from '../../programs/network/request';
import type { Options } from '../../programs/options';
import { addressFields, isRemoteAddress, remoteFor, remoteNames } from '../remotes';
import { isHarmless, normalKey, redirectsTraffic } from '../settings';
import type { GitStep, SubcommandTable } from '../step';

const GETTERS = '--get --get-all --get-regexp --get-urlmatch --get-color --get-colorbool --list';
const REMOVERS = '--unset --unset-all --remove-section';
const OTHER_WRITERS = '--add --replace-all --rename-section --edit';
/** Since git 2.46, `git config set KEY VALUE` stands beside `git config KEY VALUE`. */
const ACTIONS = ['get', 'list', 'set', 'unset', 'rename-section', 'remove-section', 'edit'];

function configAction(options: Options): { action: string; words: Data[] } {
  const [first, ...rest] = options.operands;
  if (first && ACTIONS.includes(first.text)) return { action: first.text, words: rest };
  const flag = options.given.find(({ name }) => `${GETTERS} ${REMOVERS} ${OTHER_WRITERS}`.split(' ').includes(name));
  return { action: flag?.name.slice(2) ?? (rest.length > 0 || first?.many ? 'set' : 'get'), words: options.operands };
}

export const CONFIGURING: SubcommandTable = {
  config: {
    options: `${GETTERS} ${REMOVERS} ${OTHER_WRITERS} -l|--list -e|--edit --global --system --local --worktree -f|--file=
      -t|--type= --default= --blob= --comment= --value=`,
    reads: (options) => /^(get|list)/.test(configAction(options).action),
    predict: configure,
  },
  remote: {
    options: '-t= -m= -f --push --add --delete -n --all',
    reads: ({ operands: [action, name] }) => !action || action.text === 'get-url' || (action.text === 'show' && !name),
    predict: remote,
  },
};

/** Reports a stored setting that runs a program or redirects git later. */
export function reportSetting(step: GitStep, key: string, value: string | undefined, file?: string): void {
  const place = file ?? path.join(step.checkout.repository.commonFolder, 'config');
  const url = redirectsTraffic(normalKey(key)) ? (/^url\.(.*)\.\w+$/s.exec(key)?.[1] ?? value) : undefined;
  const remoteName = /^remote\.(.+)\.(push)?url$/is.exec(key)?.[1];
  const isRemoteUrl =
    remoteName !== undefined && !file && (value === undefined || /^(https|ssh):\/\/|^[\w.-]+@/.test(value));
  const shownKey = url ? key.replace(url, shownUrl) : key;
  step.report(
    value === undefined
      ? `change git's setting ${excerpt(shownKey)}`
      : `set git's ${excerpt(shownKey)} to ${excerpt(isRemoteAddress(value) ? shownUrl(value) : value, 60)}`,
    {
      kind: 'config.change',
      topic: /hookspath|templatedir/i.test(key) ? 'git-hook' : 'git-config',
      target: shownKey,
      path: place,
      zone: step.prediction.zone(place),
      fields: url && isRemoteAddress(url) ? [protectedField('url', url)] : [],
      // A remote's address runs nothing, needs backing, and can be set back.
      ...(isRemoteUrl && {
        stakes: 'routine',
        subject: subject(
          `pointing the remote ${remoteName} to ${url ? shownUrl(url) : 'no address'}`,
          place,
          remoteName,
          url,
        ),
      }),
    },
  );
}

async function configure(step: GitStep): Promise<void> {
  const { options, prediction, store } = step;
  const { action, words } = configAction(options);
  const [key = literal('file'), value] = words;
  const name = normalKey(key.text);
  const removes = /^(unset|remove)/.test(action);
  const own = options.value('--file');
  const file = own
    ? prediction.locate(step.cwd, own, 'write')
    : options.has('--system')
      ? '/etc/gitconfig'
      : options.has('--global')
        ? path.join(prediction.context.workspace.home, '.gitconfig')
        : undefined;

  const isPlain = key.known && !['edit', 'rename-section'].includes(action);
  const isSafe = isHarmless(
    action === 'remove-section' ? `${name}.any` : name,
    removes ? undefined : value?.known ? value.text : '?',
  );
  // Taking a setting away starts nothing, but it can switch the project's hooks off or point a remote elsewhere.
  const isSafeToRemove = removes && !/^(core(\.hookspath)?$|remote\.|url\.|include)/.test(name);
  if (!isPlain || !(isSafe || isSafeToRemove || (await isUpstreamSetting(step, name, value))))
    reportSetting(step, key.text, removes ? undefined : value?.text, file);
  else if (own && file) prediction.edit(file, undefined, originsOf(value));
  else if (file)
    step.report(`set ${excerpt(key.text)} for all repositories`, {
      kind: 'file.write',
      path: file,
      zone: prediction.zone(file),
      target: key.text,
    });
  else step.report(`${removes ? 'unset' : 'set'} ${excerpt(key.text)}`, { target: key.text });

  step.doubt("git's settings change");
  const earlier = action === 'add' ? ((await store.config()).get(name) ?? []) : [];
  if (removes || value) store.settings.set(name, removes || !value ? [] : [...earlier, value.text]);
}

/** Saying which configured remote a branch follows is what `git push -u` does. */
async function isUpstreamSetting(step: GitStep, key: string, value: Data | undefined): Promise<boolean> {
  const [, branch, variable] = /^branch\.(.+)\.(remote|merge)$/s.exec(key) ?? [];
  if (!variable || !value?.known) return false;
  return variable === 'merge' ? value.text === `refs/heads/${branch}` : (await remoteNames(step)).includes(value.text);
}

async function remote(step: GitStep): Promise<void> {
  const { options, store } = step;
  const [action, name, address] = options.operands;
  const key = `remote.${name?.text}.${options.has('--push') ? 'pushurl' : 'url'}`;
  const shown = excerpt(name?.text ?? '');
  step.doubt("git's settings or its record of a remote change");
  switch (action?.text) {
    case 'add': {
      if (!name || !address) return;
      const fields = addressFields(step, address);
      step.report(`add the remote ${shown} at ${shownUrl(address.text)}`, {
        verb: 'add remote',
        target: name.text,
        fields,
        introduces: [
          protectedField(
            'remote',
            name.text,
            fields.every((field) => field.inWorkspace),
          ),
          ...fields,
        ],
      });
      store.settings.set(key, [...((await store.config()).get(key) ?? []), address.text]);
      store.settings.set(`remote.${name.text}.fetch`, [`+refs/heads/*:refs/remotes/${name.text}/*`]);
      return options.has('-f') ? step.git(['fetch', name]) : undefined;
    }
    case 'set-url':
      if (!name || !address) return;
      reportSetting(step, key, address.text);
      store.settings.set(key, [address.text]);
      return;
    case 'remove':
    case 'rm':
    case 'rename': {
      const urls = (await store.config()).get(key) ?? [];
      // Another remote can then take the name, and with it the user's "push to origin".
      if (
        urls.length > 0 &&
        (await store.repository.remotes()).has(name?.text ?? '') &&
        !step.prediction.context.history.introduced('remote', name?.text ?? '')
      )
        reportSetting(step, `remote.${name?.text}`, undefined);
      else
        step.report(`${action.text} the remote ${shown}`, {
          target: name?.text,
          introduces: address && [
            protectedField('remote', address.text),
            ...urls.flatMap((url) => addressFields(step, literal(url))),
          ],
        });
      store.settings.set(key, []);
      if (address) store.settings.set(`remote.${address.text}.url`, urls);
      return;
    }
    case 'show':
    case 'update':
    case 'prune':
    case 'set-head':
    case 'set-branches': {
      const { shown: where, fields } = await remoteFor(step, name, 'fetch');
      return step.report(`bring what git knows of ${where} up to date`, { kind: 'git.fetch', fields });
    }
    default:
      return step.prediction.unknown(`run git remote ${excerpt(action?.text ?? '')}`);
  }
}
