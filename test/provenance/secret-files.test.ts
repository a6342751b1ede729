import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { secretFilesBelow } from '../../src/catalog/secret-values';
import { openWorkspace } from '../../src/workspace/disk';
import { openMachine, put } from '../support/machine';

test('a secret file that appears in a folder whose listing is remembered is found', async () => {
  const machine = openMachine();
  const root = machine.repository({ files: { 'api/server.js': '' } });
  const workspace = openWorkspace(machine.places(root));
  await vi.waitUntil(() => workspace.stamp(path.join(root, 'api')), { timeout: 30_000 });
  expect(secretFilesBelow(workspace, root)).toEqual([]);
  put(path.join(root, 'api/.env'), 'TOKEN=placeholder\n');
  expect(secretFilesBelow(workspace, root)).toEqual([path.join(root, 'api/.env')]);
});
