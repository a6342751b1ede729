import { isUtf8 } from 'node:buffer';
import path from 'node:path';
import type { FileEdit, Principal } from '../../model/action';
import { type EditDialect, HOST_TRAITS } from '../../model/hosts';
import { excerpt } from '../../model/text';
import { literal } from '../data';
import type { Prediction } from '../prediction';
import type { ProgramTable } from '../programs/program';
import { type Edited, openDocument, replaceText, saveDocument, type TextFile } from './document';
import { applyHunks, type PatchSection, parsePatch } from './patch';

/** Makes a host's edits on the predicted disk, byte for byte as that host would. */
export async function predictEdits(
  prediction: Prediction,
  edits: readonly FileEdit[],
  cwd: string,
  host: Principal['host'],
): Promise<void> {
  const editor = new Editor(prediction, cwd, HOST_TRAITS[host].edits);
  for (const edit of edits) await editor.apply(edit);
}

/** Codex also takes patches through the shell. */
export const EDIT_PROGRAMS: ProgramTable = {
  async apply_patch({ args, stdin, cwd, prediction }) {
    const patch = args[0] ?? stdin;
    if (patch?.known) await predictEdits(prediction, [{ type: 'patch', patch: patch.text }], cwd, 'codex');
    else prediction.unknown('apply a patch that is known only when it runs');
    return { stdout: literal('') };
  },
};

class Editor {
  constructor(
    private readonly prediction: Prediction,
    private readonly cwd: string,
    private readonly dialect: EditDialect,
  ) {}

  async apply(edit: FileEdit): Promise<void> {
    if (edit.type === 'patch') {
      if ((this.dialect.inEditor || this.dialect.patchesOnlyPlainText) && edit.patch.includes('\r'))
        this.prediction.inexact('the patch has carriage returns, which the host handles its own way');
      for (const section of parsePatch(edit.patch)) await this.patch(section);
      return;
    }
    const file = this.prediction.toolPath(this.cwd, edit.path);
    if (edit.type === 'write') await this.write(file, edit.content);
    else if (edit.type === 'replace' && this.dialect.replaceCreates && !this.prediction.disk.entry(file))
      await this.write(file, edit.newText);
    else if (edit.type === 'replace') await this.change(file, ({ text }) => replaceText(text, edit, this.dialect));
    else if (edit.type === 'unpredictable') this.unpredictable(file, edit.why);
    else if (!this.prediction.disk.entry(file)) this.prediction.disk.put(file, { type: 'directory' });
  }

  private async patch(section: PatchSection): Promise<void> {
    const { prediction, cwd, dialect } = this;
    const file = prediction.toolPath(cwd, section.path);
    // A link is removed, not what it points at.
    const remove = () => prediction.disk.remove(prediction.disk.resolve(cwd, section.path, false));
    if (section.type === 'delete') return remove();
    if (dialect.patchesOnlyPlainText && /^\ufeff|\r/.test((await this.textOf(file)) ?? ''))
      this.inexact(file, 'the host patches a file with CRLF or a byte order mark its own way');
    if (section.type === 'add') {
      const finalBreak = section.lines.length > 0 && !dialect.addsWithoutFinalBreak;
      return this.write(file, section.lines.join('\n') + (finalBreak ? '\n' : ''), true);
    }
    const destination = section.moveTo === undefined ? file : prediction.toolPath(cwd, section.moveTo);
    if (destination !== file) {
      prediction.disk.copy(file, destination);
      remove();
    }
    await this.change(destination, ({ text, bom }) => {
      const edited = applyHunks(text, section.hunks, dialect);
      return edited && bom
        ? { ...edited, gap: 'hosts differ in how they patch a file with a byte order mark' }
        : edited;
    });
  }

  private async write(file: string, content: string, createsFolders = this.dialect.createsFolders): Promise<void> {
    const { prediction, dialect } = this;
    const old = openDocument((await this.textOf(file)) ?? '');
    const refused =
      (dialect.overwrite === 'refused' && prediction.disk.entry(file) && (old.text !== '' || !dialect.inEditor)) ||
      (!createsFolders && !prediction.disk.entry(path.dirname(file)));
    // It is judged as if it worked, since another version of the host may let it.
    if (refused) this.inexact(file, 'the host will probably refuse the write');
    if (dialect.inEditor && (content.includes('\r') || prediction.context.workspace.platform === 'win32'))
      this.inexact(file, 'the editor chooses the line endings of a new file');
    const text = saveDocument({
      text: dialect.inEditor ? content.replace(/^\s*(\/\/|#|--|<!--|\/\*) filepath: .*\r?\n/, '') : content,
      bom: old.bom && ['keeps-bom', 'keeps-both'].includes(dialect.overwrite),
      endings: old.endings !== 'lf' && ['keeps-line-endings', 'keeps-both'].includes(dialect.overwrite) ? 'crlf' : 'lf',
    });
    await prediction.write(file, literal(text));
  }

  private async change(file: string, edit: (document: TextFile) => Edited | undefined): Promise<void> {
    const exists = this.prediction.disk.entry(file);
    const raw = exists ? await this.textOf(file) : '';
    if (raw === undefined) return this.unpredictable(file, 'Writ cannot read it as UTF-8 text');
    const document = openDocument(raw);
    const edited = edit(document);
    if (!edited && !exists) return this.inexact(file, 'there is no such file, so the host refuses the edit');
    if (!edited) return this.unpredictable(file, 'the edit does not fit, so the host refuses or repairs it');
    const gap = edited.gap ?? (document.endings === 'mixed' ? 'its line endings are mixed' : undefined);
    if (gap) this.inexact(file, gap);
    this.prediction.edit(file, Buffer.from(saveDocument({ ...document, text: edited.text })));
  }

  private async textOf(file: string): Promise<string | undefined> {
    const { disk, context } = this.prediction;
    const entry = disk.entry(file);
    const untouched = entry?.type === 'file' && entry.content.from === 'disk';
    const unsaved = this.dialect.inEditor && untouched ? context.unsaved?.(file) : undefined;
    const bytes = await disk.read(file);
    const saved = bytes && isUtf8(bytes) ? Buffer.from(bytes).toString() : undefined;
    if (unsaved === undefined || saved === undefined) return saved;
    return saveDocument({ text: unsaved, bom: openDocument(saved).bom, endings: 'lf' });
  }

  private unpredictable(file: string, why: string): void {
    this.inexact(file, why);
    this.prediction.edit(file);
  }

  private inexact(file: string, why: string): void {
    this.prediction.inexact(`${excerpt(this.prediction.shown(file))}: ${why}`);
  }
}
