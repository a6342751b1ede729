import type * as vscode from 'vscode';
import { sumOf, Usage } from '../../model/plan';

const SPENT = 'planner.usage';

export const spent = (state: vscode.Memento): Usage => Usage.safeParse(state.get(SPENT)).data ?? sumOf([]);

export const addUsage = (state: vscode.Memento, usage: Usage) => state.update(SPENT, sumOf([spent(state), usage]));
