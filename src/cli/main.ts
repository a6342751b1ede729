#!/usr/bin/env node
import v8 from 'node:v8';
import { Command } from 'commander';
import { messageOf, visible } from '../model/text';
import { addAnswersCommands } from './answers';
import { addApplyCommand } from './apply';
import { addCheckCommand } from './check';
import { addConfineCommands } from './confine';
import { addConnectCommands } from './connect';
import { addDemoCommand } from './demo';
import { addExportCommand } from './export';
import { addHookCommand } from './hook';
import { addLogCommand } from './log';
import { addPolicyCommands } from './policy/command';
import { addVerifyCommand } from './records';
import { addReplayCommand } from './replay';
import { addServiceCommands } from './service';
import { addUndoCommand } from './undo';
import { addWhyCommand } from './why';

// After one parse V8 would spend seconds optimising a wasm grammar, and even exit waits for that.
v8.setFlagsFromString('--liftoff-only');

// `writ log | head` closes the pipe early, which is no fault.
process.stdout.on('error', () => process.exit());

const program = new Command('writ').description('Guards what coding agents do.').version(WRIT_VERSION);
addConnectCommands(program);
addCheckCommand(program);
addLogCommand(program);
addWhyCommand(program);
addExportCommand(program);
addUndoCommand(program);
addAnswersCommands(program);
addVerifyCommand(program);
addPolicyCommands(program);
addConfineCommands(program);
addReplayCommand(program);
addServiceCommands(program);
addDemoCommand(program);
addHookCommand(program);
addApplyCommand(program);

program.parseAsync().catch((error: unknown) => {
  console.error(`writ: ${visible(messageOf(error))}`);
  process.exitCode = 2;
});
