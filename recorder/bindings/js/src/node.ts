// What only Node has: files.

import { type FileHandle, mkdir, open } from "node:fs/promises";
import { dirname } from "node:path";

import type { SideInfo } from "./description.js";
import { type Sink, type StreamOptions, StreamRecorder } from "./stream-recorder.js";

export interface FileOptions extends StreamOptions {
  /** Replaces a file that exists. Without it, that file is kept and nothing is recorded. */
  overwrite?: boolean;
}

class FileSink implements Sink {
  private file?: FileHandle;

  constructor(
    private readonly path: string,
    private readonly overwrite: boolean,
  ) {}

  async write(bytes: Uint8Array): Promise<number> {
    if (this.file === undefined) {
      await mkdir(dirname(this.path), { recursive: true });
      this.file = await open(this.path, this.overwrite ? "w" : "wx");
    }
    return (await this.file.write(bytes)).bytesWritten;
  }

  async close(): Promise<void> {
    await this.file?.close();
  }
}

/** Records into a new file, and makes its folder. */
export function recordToFile(
  path: string,
  info: SideInfo,
  options: FileOptions = {},
): StreamRecorder {
  return new StreamRecorder(info, new FileSink(path, options.overwrite ?? false), options);
}
