import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { openMachine, WRIT } from '../support/machine';

/** A connected machine whose Writ keeps its state on a small disk, which only `run`'s commands see. */
async function onSmallDisk() {
  const machine = openMachine();
  const root = machine.repository({ files: { 'a.txt': 'one\n' } });
  fs.mkdirSync(machine.writHome);
  const mount = 'mount -t tmpfs -o size=40m none "$WRIT_HOME" && echo && exec cat';
  const holder = spawn('unshare', ['-rm', 'sh', '-c', mount], { env: machine.env });
  await once(holder.stdout, 'data');
  const enter = ['-t', `${holder.pid}`, '-U', '-m', '--preserve-credentials', `--wd=${root}`];
  const run = (script, input = '') =>
    spawnSync('nsenter', [...enter, 'sh', '-c', script], { env: machine.env, input, encoding: 'utf8' });
  const writ = (words) => run(`'${process.execPath}' '${WRIT}' ${words}`);
  onTestFinished(() => {
    writ('service stop');
    holder.stdin.end();
  });
  expect(writ('init --host claude-code').status).toBe(0);

  let calls = 0;
  /** Why a write is blocked, or nothing if it passes. */
  function refusal() {
    const payload = {
      session_id: 's',
      cwd: root,
      hook_event_name: 'PreToolUse',
      tool_use_id: `call-${++calls}`,
      tool_name: 'Write',
      tool_input: { file_path: path.join(root, `new-${calls}.txt`), content: `${calls}\n`.repeat(5000) },
    };
    const { status, stdout, stderr } = run('sh "$WRIT_HOME/bin/writ-hook" claude-code gate', JSON.stringify(payload));
    if (status === 2) return stderr;
    expect(status).toBe(0);
    if (!stdout) return undefined;
    const { permissionDecision, permissionDecisionReason } = JSON.parse(stdout).hookSpecificOutput;
    expect(permissionDecision).toBe('deny');
    return permissionDecisionReason;
  }
  return { run, writ, refusal };
}

test('a full disk denies and says so, also to a service that starts on it, and costs no record', async () => {
  const { run, writ, refusal } = await onSmallDisk();
  expect(refusal()).toBeUndefined();
  run('cat /dev/zero > "$WRIT_HOME/filler"');
  // The ledger's last page may still have room for a record.
  expect(refusal() ?? refusal() ?? refusal()).toMatch(/disk .* is full/);
  writ('service stop');
  expect(refusal()).toMatch(/disk .* is full/);

  run('rm "$WRIT_HOME/filler"');
  expect(refusal()).toBeUndefined();
  expect(writ('verify').stdout).toMatch(/, 0 faults/);
});

test('a read-only disk denies and says so', async () => {
  const { run, writ, refusal } = await onSmallDisk();
  expect(refusal()).toBeUndefined();
  writ('service stop');
  expect(run('until mount -o remount,bind,ro "$WRIT_HOME"; do sleep 0.1; done').status).toBe(0);
  expect(refusal()).toMatch(/disk .* is read-only/);
  run('mount -o remount,bind,rw "$WRIT_HOME"');
  expect(refusal()).toBeUndefined();
});

const canMountImages = process.getuid?.() === 0 && fs.existsSync('/dev/loop-control');

test.runIf(canMountImages)('on a disk with reflinks, a large file is kept and restored with no room taken', () => {
  const machine = openMachine();
  const call = { session_id: 's', cwd: path.join(machine.home, 'shop'), tool_name: 'Bash', tool_use_id: 'one' };
  const hook = (event) => {
    const payload = { ...call, hook_event_name: event, tool_input: { command: 'rm rows.bin' }, tool_response: '' };
    return `echo '${JSON.stringify(payload)}' | writ hook claude-code >/dev/null`;
  };
  const script = `writ() { '${process.execPath}' '${WRIT}' "$@"; }
    report() { sync -f .; df --output=used -m . | tail -1; }
    truncate -s 400M $TMPDIR/disk; mkfs.xfs -q $TMPDIR/disk; mount -o loop $TMPDIR/disk ~
    trap 'writ service stop >/dev/null' EXIT
    mkdir ~/shop; cd ~/shop; head -c 60M /dev/urandom > rows.bin; cksum rows.bin > $TMPDIR/sum
    report; ${hook('PreToolUse')}; report
    rm rows.bin; ${hook('PostToolUse')}; writ undo >/dev/null; report
    cksum rows.bin | cmp - $TMPDIR/sum`;
  const { status, stdout, stderr } = spawnSync('unshare', ['-m', 'bash', '-ec', script], {
    env: machine.env,
    encoding: 'utf8',
  });
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  const megabytes = stdout.trim().split(/\s+/).map(Number);
  expect(megabytes).toHaveLength(3);
  expect(Math.max(...megabytes) - Math.min(...megabytes)).toBeLessThan(10);
});
