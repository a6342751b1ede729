import { CONTROL_BUILTINS, FOLDER_BUILTINS } from './control';
import { VARIABLE_BUILTINS } from './declare';
import { SOURCE_BUILTINS } from './source';
import { TEXT_BUILTINS } from './text';

export const BUILTINS = new Map(
  Object.entries({
    ...CONTROL_BUILTINS,
    ...FOLDER_BUILTINS,
    ...SOURCE_BUILTINS,
    ...TEXT_BUILTINS,
    ...VARIABLE_BUILTINS,
  }),
);
