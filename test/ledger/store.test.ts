import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { Ledger } from '../../src/ledger/ledger';
import { LedgerStore } from '../../src/ledger/store';
import { openMachine } from '../support/machine';

const principal = (session) => ({ host: 'claude-code', session });

function reopen(folder, work) {
  const store = new LedgerStore(folder);
  try {
    return work(new Ledger(undefined, store));
  } finally {
    store.close();
  }
}

test('the same overview comes from a checkpoint, an older one, a damaged one and none, and a closed session comes back whole', () => {
  const folder = path.join(openMachine().writHome, 'ledger');
  const checkpoint = path.join(folder, 'checkpoint.json');
  let older;
  const live = reopen(folder, (ledger) => {
    for (let n = 0; n < 200; n++) {
      const { session } = ledger.open(principal(`session-${n % 40}`), () => '/shop');
      const made = { path: `/shop/${n % 100}`, before: null, after: { blob: `blob-${n}`, mode: '100644' } };
      const verification = { observed: { exact: true, gaps: [], files: [made], refs: [] }, escapes: [], notKept: [] };
      if (n < 80)
        ledger.record({ type: 'prompt', session, prompt: { id: `${n}`, kind: 'typed', text: `prompt ${n}` } });
      else ledger.record({ type: 'verification', session, decision: `${n}`, verification, byUser: [] });
    }
    for (let until = 0; until < 900; until++) ledger.record({ type: 'pause', until });
    // What a service that is killed leaves behind.
    older = fs.readFileSync(checkpoint);
    return ledger.overview.save();
  });

  for (const spoil of [
    () => fs.accessSync(checkpoint),
    () => fs.writeFileSync(checkpoint, older),
    () => fs.truncateSync(checkpoint, 100),
    () => fs.rmSync(checkpoint),
  ]) {
    spoil();
    reopen(folder, (ledger) => {
      expect(ledger.overview.save()).toEqual(live);
      expect(ledger.history('session-1').prompts.map(({ text }) => text)).toEqual(['prompt 1', 'prompt 41']);
      expect(ledger.history('session-2').madeByAgent('/shop/99', 'blob-199')).toBe(true);
    });
  }
});
