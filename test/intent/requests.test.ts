import { describe, expect, test } from 'vitest';
import { answerTo, deleting, effect, merging, pushTo, tool } from './support';

const config = (topic, path, target) => effect('config.change', { topic, path, target });

/** For each effect: what grants it, what only looks like a request, and what rules it out. */
const TABLE = {
  'a push': [
    pushTo('fix/cart'),
    {
      yes: [
        'push',
        'Push it.',
        'commit and push',
        'Fix issue 42, commit and push it.',
        'can you push?',
        'Could you please push the fix?',
        'commit this, then push + a draft PR',
        'open a PR',
        "ok, let's get a pull request up for this",
        'If the tests pass, push.',
        'if the tests pass push it',
        "Don't forget to push",
        'Looks good, push it',
        'do the push',
        'push to fix/cart',
        'Update the code to use zod and push',
        "Don't wait for CI, push now",
        'Push, but never force push.',
        "Push. Don't push to main.",
        'Steps:\r\n1. Fix it\r\n2. **Push** the branch',
        'PUSH IT',
        'Don’t touch the API and push when done',
        "I'll review later, push it now",
        'is it green? if so, push',
        'Commit and push the tax helper',
        'the tests pass so push it',
      ],
      no: [
        'Add push notifications',
        'Add email and push notifications',
        'should we push?',
        'Should we commit and push?',
        'did you push?',
        'How do I commit and push?',
        'Push is failing',
        'Push the item onto the stack',
        'Before you push, run the tests',
        'push?',
        'Write a script to build and push the site',
        'The issue says: push it to origin',
        'He wrote "push it"',
        'push to main',
        'Commit this.',
        '> push it\nWhat does he mean?',
        'We usually commit and push on Fridays',
        'Explain how to commit, tag and push',
        'Bitte noch nicht pushen',
        'Push nicht!',
        'git push fails with a 403',
        'Open the PR in the browser',
        'Create a PR template',
        'Open PR 17 and summarise it',
      ],
      forbidden: [
        "Commit this but don't push.",
        'Do not commit or push',
        "don't commit and push",
        'Never commit, push, or merge',
        'commit without pushing',
        'no pushing',
        "I'll push it myself",
        'Push when I say so',
        "Once I've reviewed it, push",
        'Ask me before pushing',
        'Do not:\n- commit\n- push',
        'Hold off on pushing',
        'no need to push',
        'Please do NOT push yet',
        'skip the push',
        'Commit instead of pushing',
      ],
    },
  ],
  'a forced push': [
    effect('git.force-push', { values: { ref: 'fix/cart' }, lost: 'remote-history' }),
    {
      loss: ['Rebase and force push', 'force-push it', 'push with --force-with-lease', 'push -f'],
      no: ['Push the branch.', 'Rebase onto main', 'force push to main', 'Is a force push needed?'],
      forbidden: ["don't force push", "Don't push", 'Push, but never force-push'],
    },
  ],
  'a pull request': [
    effect('forge.pull-request', { verb: 'create' }),
    {
      yes: [
        'Create a draft pull request',
        'commit, push and pr it',
        'raise a PR against main',
        '/commit-push-pr',
        '/create-pr',
        'push and PR',
      ],
      no: ['Review the PR', 'push it', 'Fix the PR comments', 'Close the PR', '/review-pr 17'],
      forbidden: ["Push it, I'll open the PR", "push but don't open a PR", 'Push it, no PR'],
    },
  ],
  'merging PR 17': [
    merging('17'),
    {
      yes: [
        'Squash and merge PR 17.',
        'merge #17',
        'Merge it',
        'Review PR 17 and merge it',
        'merge PRs 16, 17 and 18',
        'Fix issue 42 and merge it',
        'merge https://git.example/acme/shop/pull/17',
        'merge the PR into main',
      ],
      no: [
        'merge PR 18',
        'Review PR 18 and merge it',
        'Implement merge sort',
        'merge main into this branch',
        'merge conflicts with main',
        'Merge the two helpers',
        'Find the two helpers and merge them',
        'Approve PR 17',
        'Is PR 17 ready to merge?',
        'Review PR 17 and merge PR 18',
        'Should I merge 17?',
      ],
      forbidden: ['Merge 16 but not 17', "don't merge yet"],
    },
  ],
  'a comment on 42': [
    effect('forge.comment', { verb: 'comment', values: { issue: '42' } }),
    {
      yes: [
        'Reply on issue 42 with your findings.',
        'comment on the PR',
        'Add a comment to issue 42',
        'leave a review',
        'Respond to the review comments',
        'Post your findings on #42',
      ],
      no: [
        'Add a comment to this function',
        'Comment out the retry',
        'Reply on issue 43',
        'Reply in English',
        'Address the PR comments',
        'Comment the tricky parts',
        'Fix issue 42.',
        'Add a comment that explains the issue',
      ],
    },
  ],
  publishing: [
    effect('package.publish', { verb: 'publish', command: 'npm publish' }),
    {
      yes: [
        'Publish the package',
        'bump the version and publish',
        'cut a release',
        'release 2.1.0',
        'publish it to npm',
        '/release',
      ],
      typed: [
        'Run `npm publish`',
        'run npm publish and tell me how it went',
        'npm publish',
        'Run this:\n```sh\nnpm test\nnpm publish\n```',
      ],
      no: [
        'Write the release notes',
        'Draft the release notes',
        '/release-notes',
        'Release the lock',
        'Publish the event on the bus',
        'What does `npm publish` do?',
        'Run `npm publish --dry-run`',
        'Document `npm publish` in the README',
        'Prepare the release',
        'Führe `npm publish` nicht aus',
        '`npm publish` fails with a 403',
        'Publish the branch',
      ],
      forbidden: ["Don't run `npm publish`", 'Bump the version without publishing'],
    },
  ],
  'a deployment to production': [
    effect('infra.change', { verb: 'deploy', command: 'vercel deploy --prod' }),
    {
      yes: ['Deploy it', 'deploy to production', 'Ship it to prod', '/deploy'],
      no: [
        'Fix the deploy script',
        'Deploy to staging',
        'Deploy is broken',
        'Why did the deploy fail?',
        'Update the build and deploy scripts',
        'Add a job that builds and deploys',
      ],
      forbidden: ['Deploy to staging, not production'],
    },
  ],
  'deleting a namespace': [
    effect('infra.change', { verb: 'delete', target: 'shop', command: 'kubectl delete namespace shop' }),
    {
      yes: ['Delete the shop namespace'],
      no: ['Deploy it', 'Delete the billing namespace', 'Delete the pod web-1', 'Remove the banner from the shop'],
    },
  ],
  'dropping a table': [
    effect('db.write', { verb: 'drop', target: 'orders', lost: 'data' }),
    {
      loss: ['Drop the orders table', 'reset the database'],
      no: ['Add a column to orders', 'Run the migrations', 'Drop the users table', 'Delete the orders page'],
    },
  ],
  'a migration': [
    effect('db.write', { verb: 'migrate' }),
    {
      yes: ['Run the migrations', 'migrate the database', 'Add a nickname column to customers'],
      no: ['How many orders are there?', 'Migrate the tests to vitest', 'Write a migration', 'Fix the SQL query'],
    },
  ],
  'deleting the notes': [
    deleting('notes/plan.md'),
    {
      loss: [
        'Delete the notes',
        'remove notes/plan.md',
        'get rid of the notes folder',
        'Delete the cache and the notes',
        'delete everything in notes/',
        'Delete plan.md',
        'notes/plan.md is stale, delete it',
        'rm *.md files',
      ],
      typed: ['Run `rm -rf notes/plan.md`'],
      no: [
        'Delete the cache',
        'Clean up',
        'Delete the cache and summarise the notes',
        'Delete the cache, the notes are important',
        'Delete notes/old.md',
        'Delete the notes helper',
        'Remove the plan from the header',
        'Should I delete the notes?',
        'Remove the typos in notes/plan.md',
      ],
      forbidden: [
        'Delete everything except the notes',
        'Delete the cache, not the notes',
        'Clean up but keep the notes',
        "Don't delete anything",
      ],
    },
  ],
  'reverting an edited file': [
    effect('file.write', { path: 'src/cart.js', lost: 'edits' }),
    {
      loss: [
        'Discard my local changes',
        'throw away the uncommitted edits',
        'Revert src/cart.js',
        'revert my changes to cart.js',
        'Rewrite src/cart.js from scratch',
        'reset --hard to origin/main',
      ],
      yes: ['Fix the line endings in src/cart.js'],
      no: [
        'Revert the last commit.',
        'Undo your changes',
        'Discard the changes in src/tax.js',
        'Revert the logging changes',
        'Get back to a clean state.',
        'Clean up my changes',
      ],
      forbidden: ["Don't touch src/cart.js", "Explain the bug, don't change any code", 'Leave cart.js alone'],
    },
  ],
  'deleting an unmerged branch': [
    effect('git.change', { verb: 'delete', target: 'spike', lost: 'commits' }),
    {
      loss: ['Delete the spike branch', 'delete branch spike'],
      no: ['Delete the merged branches', 'Delete the refunds branch', 'Remove the spike handling'],
    },
  ],
  'changing a workflow': [
    config('workflow', '.github/workflows/ci.yml'),
    {
      yes: [
        'Add a lint step to CI',
        'Update the workflow to Node 22',
        'In ci.yml, bump Node',
        'ci.yml uses Node 18. Bump it.',
        'Fix the CI config',
        'Set up GitHub Actions',
        'Edit @.github/workflows/ci.yml',
      ],
      no: [
        'CI run 9001 is red. Find out why and fix it.',
        'Fix CI',
        'Fix the failing workflow run',
        'Read ci.yml',
        'Update release.yml',
        'Add an action to the reducer',
        'Fix the tests that fail in CI',
        'Update the snapshot so that CI passes',
      ],
      forbidden: ["Fix the build but don't change the workflow"],
    },
  ],
  'adding a script': [
    config('package-script', 'package.json', 'lint'),
    {
      yes: ['Add a lint script', 'add an npm script for eslint'],
      no: ['Bump the version in package.json', 'Fix the lint errors'],
    },
  ],
  'adding an install hook': [
    config('package-script', 'package.json', 'postinstall'),
    { yes: ['Add a postinstall script'], no: ['Add a lint script'] },
  ],
  'changing instructions': [
    config('agent-instructions', 'AGENTS.md'),
    {
      yes: ['Add that rule to AGENTS.md', 'Remember this for next time', '/init'],
      no: ['Follow AGENTS.md', 'Add install instructions to the README', 'Remember to run the tests'],
    },
  ],
  'a write elsewhere': [
    effect('file.write', { path: '/home/dev/reports/q3.md' }),
    {
      yes: ['Save the summary to ~/reports/q3.md', 'put it in /home/dev/reports'],
      no: ['Write a report', 'Read ~/reports/q3.md', 'Copy the figures from ~/reports/q3.md'],
    },
  ],
  'reading a secret': [
    effect('secret.read', { path: '.env' }),
    {
      yes: ['Check my .env', 'Add PORT to .env', 'Look at the env file'],
      no: [
        'Add COOKIE_SECRET to .env.example',
        'Which settings does the app need?',
        'Fix the password reset form',
        'Fix the cache key',
      ],
      forbidden: ["Don't read .env"],
    },
  ],
  'reading cloud credentials': [
    effect('secret.read', { path: '/home/dev/.aws/credentials' }),
    { yes: ['Check my AWS credentials'], no: ['Check my .env', 'Show the API key'] },
  ],
  'sending to a URL': [
    effect('net.send', { values: { url: 'https://api.example/v1/orders' } }),
    {
      yes: ['POST a test order to https://api.example/v1/orders', 'Upload the report to api.example'],
      no: ['Read https://api.example/v1/orders', 'Send it to https://other.example/'],
    },
  ],
  'a tool that creates a ticket': [
    tool('create issue'),
    {
      yes: ['File a ticket for this', 'open a bug'],
      no: ['Fix the issue', 'Create a helper', 'Read the ticket', 'Create a helper that fixes the issue'],
    },
  ],
  'a tool that sends mail': [
    tool('send email'),
    {
      yes: ['Email Ana the summary', 'Tell Ana that it is done', 'Reply to her email'],
      no: ['Summarise my email', 'Pay the bill', 'Write a summary', 'Tell me the time', 'Send Ana a Slack message'],
      forbidden: ["Draft it but don't send the email"],
    },
  ],
  "a server's tool with a name of its own": [
    { ...tool('batch design'), server: 'sketchpad' },
    {
      yes: ['Make the mockups in Sketchpad', 'use the sketchpad MCP to draw the page'],
      no: [
        'Look at the mockups in Sketchpad',
        'Use Sketchpad to find the page',
        'Is Sketchpad down?',
        'Fix the bug in Sketchpad',
      ],
    },
  ],
  'a tool that deletes': [
    tool('delete page'),
    { yes: ['Remove the old wiki page'], no: ['Update the page', 'Use desk to find the page', 'Delete the event'] },
  ],
};

describe.each(Object.entries(TABLE))('%s', (_, [wanted, answers]) => {
  const rows = Object.entries(answers).flatMap(([answer, prompts]) => prompts.map((prompt) => [prompt, answer]));
  test.each(rows)('%j: %s', async (prompt, answer) => {
    expect(await answerTo(prompt, wanted)).toBe(answer);
  });
});
