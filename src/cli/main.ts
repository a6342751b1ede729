#!/usr/bin/env node
import v8 from 'node:v8';
import { Command } from 'commander';
import { messageOf, visible } from '../model/text';
import { addConnectCommands } from './connect';
import { addDemoCommand } from './demo';
import { addReplayCommand } from './replay';

// After one parse V8 would spend seconds optimising a wasm grammar, and even exit waits for that.
v8.setFlagsFromString('--liftoff-only');

const program = new Command('writ').description('Guards what coding agents do.').version(WRIT_VERSION);
addConnectCommands(program);
addReplayCommand(program);
addDemoCommand(program);

program.parseAsync().catch((error: unknown) => {
  console.error(`writ: ${visible(messageOf(error))}`);
  process.exitCode = 2;
});
