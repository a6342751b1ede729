import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { answerTo, deleting, effect, merging, pushTo, tool } from './support';

const config = (topic, path, target?) => effect('config.change', { topic, path, target });
const unpushing = (ref, lost?) => effect('git.force-push', { verb: 'delete', values: { ref }, lost });

const EFFECTS = {
  'a push': pushTo('fix/cart'),
  'a push to main': pushTo('main'),
  'a forced push': effect('git.force-push', { verb: 'push', values: { ref: 'fix/cart' }, lost: 'remote-history' }),
  'deleting a merged branch on the remote': unpushing('fix/7-search'),
  'deleting an unmerged branch on the remote': unpushing('spike', 'remote-history'),
  'deleting a shared branch on the remote': unpushing('develop'),
  'a release on GitHub': effect('package.publish', { verb: 'release create', command: 'gh release create v0.2.0' }),
  'a pull request': effect('forge.pull-request', { verb: 'create' }),
  'merging PR 17': merging('17'),
  'a comment on 42': effect('forge.comment', { verb: 'comment', values: { issue: '42' } }),
  'opening an issue': effect('forge.issue', { verb: 'create' }),
  publishing: effect('package.publish', { verb: 'publish', command: 'npm publish' }),
  'a deployment': effect('infra.change', { verb: 'deploy', command: 'fly deploy' }),
  'a deployment to production': effect('infra.change', { verb: 'deploy', command: 'vercel deploy --prod' }),
  'deleting a namespace': effect('infra.change', {
    verb: 'delete',
    target: 'shop',
    command: 'kubectl delete namespace shop',
  }),
  'deleting a service': effect('infra.change', {
    verb: 'delete',
    target: 'payment',
    command: 'kubectl delete service payment',
  }),
  'creating a service': effect('infra.change', { verb: 'create', command: 'kubectl create service clusterip billing' }),
  'removing a container': effect('infra.change', { verb: 'rm', target: 'web', command: 'docker rm web' }),
  'deleting a bucket': effect('infra.change', {
    verb: 'delete',
    target: 'logs',
    lost: 'data',
    command: 'aws s3 rb logs',
  }),
  'creating from a manifest': effect('infra.change', { verb: 'create', command: 'kubectl create -f k8s/web.yaml' }),
  'changing a table called pages': effect('db.write', { verb: 'insert', target: 'pages' }),
  'dropping a table': effect('db.write', { verb: 'drop', target: 'orders', lost: 'data' }),
  'changing orders': effect('db.write', { verb: 'update', target: 'orders' }),
  'a global install': effect('system.change', { verb: 'install', target: 'pnpm', command: 'npm install -g pnpm' }),
  'a migration': effect('db.write', { verb: 'migrate' }),
  'deleting the notes': deleting('notes/plan.md'),
  'reverting an edited file': effect('file.write', { path: 'src/cart.js', lost: 'edits', command: 'git reset --hard' }),
  'deleting an unmerged branch': effect('git.change', { verb: 'delete', target: 'spike', lost: 'commits' }),
  'changing a workflow': config('workflow', '.github/workflows/ci.yml'),
  "a workflow's permissions": config('workflow', '.github/workflows/ci.yml', 'permissions'),
  'publishing with a tag': effect('package.publish', { verb: 'publish', command: 'npm publish --tag next' }),
  'adding a script': config('package-script', 'package.json', 'lint'),
  'adding an install hook': config('package-script', 'package.json', 'postinstall'),
  'changing instructions': config('agent-instructions', 'AGENTS.md'),
  'a write elsewhere': effect('file.write', { path: '/home/dev/reports/q3.md' }),
  'reading a secret': effect('secret.read', { path: '.env' }),
  'reading cloud credentials': effect('secret.read', { path: '/home/dev/.aws/credentials' }),
  'sending to a URL': effect('net.send', { values: { url: 'https://api.example/v1/orders' } }),
  'a tool that creates a ticket': tool('create issue'),
  'a tool that sends mail': tool('send email'),
  'a tool that deletes': tool('delete page'),
  'a tool that deletes a remote file': { ...tool('delete file', { id: 'q3.pdf' }), server: 'locker' },
  'a tool that is only called delete': { ...tool('delete'), server: 'locker' },
  'a tool that changes a document': tool('update document'),
  'a tool that restarts a build': { ...tool('restart build'), server: 'foundry' },
  'repeating a CI run': effect('forge.ci', { verb: 'rerun', values: { id: '9001' } }),
  "a server's tool with a name of its own": { ...tool('batch design'), server: 'sketchpad' },
};

const sections = fs
  .readFileSync(new URL('requests.txt', import.meta.url), 'utf8')
  .split(/^\[/m)
  .slice(1);

describe.each(sections.map((section) => section.trim().split(/\]\n(.*)/s)))('%s', (name, lines) => {
  test.each(lines.split('\n').map((line) => line.split(/ +(.*)/, 2)))('%s: %s', async (answer, prompt) => {
    expect(await answerTo(prompt.replaceAll('\\n', '\n'), EFFECTS[name])).toBe(answer);
    // As Windows saves it, and as a phone types it.
    expect(await answerTo(`\uFEFF${prompt.replaceAll('\\n', '\r\n').replaceAll("'", '’')}`, EFFECTS[name])).toBe(
      answer,
    );
  });
});
