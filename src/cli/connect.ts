import type { Command } from 'commander';

export function addConnectCommands(_program: Command): void {}
