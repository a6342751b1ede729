import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { Changes, stampAt } from '../../src/sandbox/rehearsal/changes';
import { Tickets } from '../../src/sandbox/rehearsal/tickets';
import { openMachine, put, WRIT } from '../support/machine';

const BEFORE = `mkdir -p kept gone/deep turns; echo input > kept/input; echo old > kept/a; echo bye > gone/deep/b
  echo x > turns/c; echo y > file; ln -s kept link; chmod 600 kept/a`;
const CHANGE = `echo new > kept/a; chmod 750 kept/a; rm -r gone turns file link; echo now > turns
  mkdir -p file/empty link; echo z > link/a; ln -s kept/a latest; chmod 700 file`;

/** A folder, and a rehearsal of it that was read off a changed copy. No command is rehearsed. */
function openScene() {
  const machine = openMachine();
  const [root, copy] = ['root', 'copy'].map((name) => path.join(machine.home, name));
  fs.mkdirSync(root);
  machine.sh(root, `${BEFORE}; cp -Rp . ../copy; cd ../copy; ${CHANGE}`);
  const listing = (folder) =>
    machine.sh(folder, `find . -printf '%p %y %m %l\\n' | sort; find . -type f | sort | xargs cat`);
  const { steps, contents } = new Changes([{ folder: root, upper: copy, merged: copy }], '', 1e6);
  const input = path.join(root, 'kept/input');
  const premises = [{ path: input, listed: true, stamp: stampAt(input, true) }];
  const printed = { stdout: Buffer.from('done\n'), stderr: Buffer.from([0xff]), status: 3 };
  const tickets = new Tickets(machine.writHome);
  const offer = () => {
    const ticket = randomUUID();
    tickets.offer(ticket, { steps, contents, premises, endedAt: Date.now(), ...printed }, root);
    return ticket;
  };
  return { machine, root, tickets, offer, now: () => listing(root), before: listing(root), after: listing(copy) };
}

/** Runs `writ apply` with a fault in its nth change of the disk. */
function applyWithFault({ machine }, ticket, nth, fault) {
  const preload = path.join(machine.temp, 'fault.cjs');
  put(
    preload,
    `const fs = require('fs');
    let calls = 0;
    for (const name of ['renameSync', 'unlinkSync', 'rmdirSync', 'mkdirSync', 'chmodSync']) {
      const real = fs[name];
      fs[name] = (...args) => { if (!String(args[0]).includes('rehearsals') && ++calls === ${nth}) { ${fault} } return real(...args); };
    }`,
  );
  return spawnSync(process.execPath, ['-r', preload, WRIT, 'apply', ticket], { env: machine.env });
}

describe.runIf(process.platform === 'linux')('applying a rehearsal', () => {
  test('makes every change once, and replays the output and the exit code', () => {
    const { machine, offer, now, after } = openScene();
    const ticket = offer();
    const apply = () => spawnSync(process.execPath, [WRIT, 'apply', ticket], { env: machine.env });
    expect(apply()).toMatchObject({ status: 3, stdout: Buffer.from('done\n'), stderr: Buffer.from([0xff]) });
    expect(now()).toBe(after);
    expect(apply().stderr.toString()).toContain('no admitted rehearsal has this ticket');
  });

  test.each([
    ['a file that it changes', 'echo mine > kept/a'],
    ['a file that it read', 'echo other >> kept/input'],
    ['a folder that it removes', 'echo mine > gone/deep/mine'],
    ['a name that it takes', 'echo mine > latest'],
    ['a folder on the way', 'mv kept moved; ln -s moved kept'],
  ])('changes nothing once %s has changed', (_, change) => {
    const { machine, root, tickets, offer, now } = openScene();
    const ticket = offer();
    machine.sh(root, change);
    const before = now();
    expect(() => tickets.apply(ticket)).toThrow(/has changed since the rehearsal/);
    expect(now()).toBe(before);
  });

  test('takes neither a withdrawn ticket nor the name of its folder', () => {
    const { machine, tickets, offer, now, before } = openScene();
    const ticket = offer();
    const [name] = fs.readdirSync(path.join(machine.writHome, 'rehearsals'));
    expect(() => tickets.apply(name)).toThrow(/no admitted rehearsal/);
    tickets.withdraw(ticket);
    expect(() => tickets.apply(ticket)).toThrow(/no admitted rehearsal/);
    expect(now()).toBe(before);
  });

  test('is taken back whether it is killed early or late', () => {
    const scene = openScene();
    let nth = 1;
    for (; applyWithFault(scene, scene.offer(), nth, 'process.kill(process.pid, 9)').signal; nth += 3) {
      expect(scene.tickets.recover()).toBe(true);
      expect(scene.now()).toBe(scene.before);
    }
    expect([nth > 10, scene.now()]).toEqual([true, scene.after]);
  });

  test('is taken back at once where the disk fails', () => {
    const scene = openScene();
    const { status, stderr } = applyWithFault(scene, scene.offer(), 14, 'throw new Error("disk full")');
    expect([status, stderr.toString(), scene.now()]).toEqual([75, expect.stringContaining('disk full'), scene.before]);
  });

  test('leaves a file alone that a person edited after the crash', () => {
    const scene = openScene();
    applyWithFault(scene, scene.offer(), 14, 'process.kill(process.pid, 9)');
    put(path.join(scene.root, 'kept/a'), 'mine\n');
    scene.tickets.recover();
    expect(scene.machine.sh(scene.root, 'cat kept/a gone/deep/b')).toBe('mine\nbye\n');
  });
});
