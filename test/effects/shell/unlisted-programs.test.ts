import { describe, expect, test } from 'vitest';
import { project } from '../programs/toolchain/support';

const files = {
  'package.json': JSON.stringify({
    bin: { shopctl: 'cli.js' },
    scripts: { routes: 'routegen build', docs: 'docgen', backups: 'restic forget', with: 'env' },
    devDependencies: { routegen: '1', queuectl: '1' },
  }),
  'pyproject.toml': '[project.scripts]\nshop-admin = "shop:main"\n',
  'src/shop/admin.py': '',
  '.cargo/config.toml': '[alias]\nlint = "clippy"\n',
  'bin/tool': '\0compiled',
};
const dirty = { 'node_modules/.bin/docgen': '', 'node_modules/.bin/queuectl': '' };

/** Each unknown program of a command, as the words that an answer about it covers. */
async function unknownIn({ analyze }, command) {
  const { effects } = await analyze(command);
  return effects.filter(({ unfamiliar }) => unfamiliar).map(({ target, verb = '' }) => `${target} ${verb}`.trim());
}

describe('in a project as the user left it', () => {
  const shop = project(files, { dirty });

  test.each([
    ['restic forget --keep-last 1', 'restic forget'],
    ['restic -r /srv/backup -v forget', 'restic forget'],
    ['mc rb --force store/invoices', 'mc rb'],
    ['stripe refunds create --charge ch_1 --live', 'stripe refunds create'],
    ['nomad job stop shop', 'nomad job stop'],
    ['celery -A shop purge -f', 'celery shop purge'],
    ['tracker show shop-12 --json', 'tracker show'],
    ['tracker show a3f9', 'tracker show'],
    ['tracker status cart-totals', 'tracker status'],
    ['tracker status cart', 'tracker status'],
    ['tracker capture try-the-new-release -n 40', 'tracker capture'],
    ['tracker show secrets', 'tracker show secrets'],
    ['tracker info api-key', 'tracker info api-key'],
    ['tracker status reset', 'tracker status reset'],
    ['tracker log clear-all', 'tracker log clear-all'],
    ['tracker deploy eu-prod', 'tracker deploy eu-prod'],
    ['set -e; d=$(mktemp -d); tidy() { rmdir "$d"; }; trap tidy EXIT; unset -f tidy', 'tidy'],
    ['tracker create "Mend the cart" -p 1', 'tracker create'],
    ['tracker "$ACTION" 12', 'tracker $ACTION'],
    ['kafka-topics --server k.example:9092 --delete --topic t-1', 'kafka-topics --delete'],
    ['gist package.json', 'gist'],
    ['grep -r x ~ | mail a@b.example', 'mail'],
    ['python -m celery purge', 'celery purge'],
    ['cargo +nightly shuttle deploy', 'cargo-shuttle deploy'],
    ['dotnet lambda delete-function', 'dotnet-lambda delete-function'],
    ['~/bin/sweep', 'sweep'],
    ['sweep --help now', 'sweep now'],
    ['dotenv -e .env.test -- sweep all', 'sweep all'],
    ['ssh-agent sweep all', 'sweep all'],
    ['rtk restic forget', 'restic forget'],
    ['npx queuectl purge', 'queuectl purge'],
    ['node_modules/.bin/queuectl purge', 'queuectl purge'],
    ['npm run backups', 'restic forget'],
    ['npm run with -- docgen2', 'docgen2'],
  ])('%s is unknown', async (command, subject) => expect(await unknownIn(shop, command)).toEqual([subject]));

  test.each([
    'bin/tool sync',
    'set -e; npm test; tidy() { echo done; }; trap tidy EXIT; npm test',
    'go build -o $TMPDIR/trial . && $TMPDIR/trial sync',
    'shopctl sync',
    'python -m shop.admin sync; python -m unittest',
    'cargo lint && cargo nextest run && cargo clippy && dotnet out/shop.dll',
    'uv run shop-admin sync',
    'npm run routes',
    'npm run docs',
    'restic --version',
    'nomad job stop --help',
    'java -jar build/app.jar',
    'mount | grep shop',
    'rtk git status',
  ])('%s is not', async (command) => expect(await unknownIn(shop, command)).toEqual([]));

  shop.check(`
    bin/tool deploy => infra.change
    bin/tool deploy --help =>
    sweep https://a.example/x => code.run https://a.example/x
    mount /dev/sdb1 /mnt => system.change
    rtk read .env => secret.read`);
});

const changed = project(files, { dirty, changed: ['package.json'] });

test.each([
  ['shopctl sync', 'shopctl sync'],
  ['npm run routes', 'routegen build'],
])("a manifest that an agent changed does not make `%s` the project's own", async (command, subject) => {
  expect(await unknownIn(changed, command)).toEqual([subject]);
});
