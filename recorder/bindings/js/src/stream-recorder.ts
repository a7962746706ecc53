import type { SideInfo } from "./description.js";
import { END_LINE, messageOf, Recorder, type RecorderOptions, type Status } from "./recorder.js";
import type { RecordKind } from "./records.js";

/** Where a log goes. It is given one write at a time. */
export interface Sink {
  /** Resolves to the number of bytes that it took. What it did not take, or rejects, comes again. */
  write(bytes: Uint8Array): Promise<number>;
  close?(): Promise<void>;
}

export interface StreamOptions extends RecorderOptions {
  /** How much may wait for the sink before records are dropped; 16 MB by default. */
  maxQueuedBytes?: number;
}

const CHUNK_CHARACTERS = 64_000;
const FLUSH_DELAY_MS = 250;
const RETRY_DELAY_MS = 1000;
const CLOSE_PATIENCE_MS = 10_000;
/** These stay in force for long, so they may use a tenth more of the queue than the others. */
const LASTING: readonly RecordKind[] = ["connection", "control", "round", "name", "mark"];

/** Writes a whole side as JSON Lines, in the background. */
export class StreamRecorder extends Recorder {
  private readonly encoder = new TextEncoder();
  private readonly maxQueuedBytes: number;
  private lines = this.matchLine();
  private readonly chunks: Uint8Array[] = [];
  private queuedBytes = 0;
  private isFull = false;
  private hasFailed = false;
  private timer?: ReturnType<typeof setTimeout>;
  private writing?: Promise<void>;
  private closing?: Promise<Status>;

  constructor(
    info: SideInfo,
    private readonly sink: Sink,
    options: StreamOptions = {},
  ) {
    super(info, options);
    this.maxQueuedBytes = options.maxQueuedBytes ?? 16_000_000;
    void this.flush();
  }

  override status(): Status {
    const status = super.status();
    return { ...status, failing: status.failing || this.hasFailed };
  }

  /** Resolves when all so far is written, or the sink has failed. A game need not call it. */
  flush(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.endChunk();
    return (this.writing ??= this.writeChunks());
  }

  /** Ends the log, and waits at most 10 s for the sink. If `failing` is set, the log is cut short. */
  close(): Promise<Status> {
    if (this.closing === undefined) {
      this.statePending();
      this.lines += this.matchLine() && END_LINE;
      this.closing = this.finish();
    }
    return this.closing;
  }

  protected refusal(kind: RecordKind): string | undefined {
    if (this.closing !== undefined) {
      return "dropped records that came after close()";
    }
    // Going on only from half full makes one long gap, and not many short ones.
    this.isFull = this.queuedBytes > this.maxQueuedBytes / (this.isFull ? 2 : 1);
    const isSpared = LASTING.includes(kind) && this.queuedBytes <= 1.1 * this.maxQueuedBytes;
    return this.isFull && !isSpared
      ? "dropped records, as the log is not written fast enough"
      : undefined;
  }

  protected keep(json: string): void {
    this.lines += json + "}\n";
    if (this.lines.length >= CHUNK_CHARACTERS) {
      this.endChunk();
      if (!this.hasFailed) {
        void this.flush();
      }
    } else {
      this.timer ??= setTimeout(() => void this.flush(), FLUSH_DELAY_MS);
    }
  }

  private endChunk(): void {
    if (this.lines !== "") {
      const chunk = this.encoder.encode(this.lines);
      this.lines = "";
      this.chunks.push(chunk);
      this.queuedBytes += chunk.length;
    }
  }

  private async writeChunks(): Promise<void> {
    await Promise.resolve(); // The sink never runs inside the game's call.
    try {
      for (let chunk; (chunk = this.chunks[0]) !== undefined;) {
        const taken = await this.sink.write(chunk);
        if (!(taken > 0 && taken <= chunk.length)) {
          throw new Error(`the sink says that it took ${taken} bytes`);
        }
        this.queuedBytes -= taken;
        this.chunks.splice(0, 1, ...(taken < chunk.length ? [chunk.subarray(taken)] : []));
        this.hasFailed = false;
      }
    } catch (error) {
      this.hasFailed = true;
      this.report(`cannot write the log: ${messageOf(error)}`);
      if (this.closing === undefined) {
        clearTimeout(this.timer);
        this.timer = setTimeout(() => void this.flush(), RETRY_DELAY_MS);
        this.timer.unref?.(); // A full disk must not keep the process alive.
      }
    }
    this.writing = undefined;
  }

  private async finish(): Promise<Status> {
    let timer;
    const patience = new Promise((_resolve, reject) => {
      timer = setTimeout(() => reject(new Error("the sink does not answer")), CLOSE_PATIENCE_MS);
    });
    try {
      await Promise.race([this.flush().then(() => this.sink.close?.()), patience]);
    } catch (error) {
      this.hasFailed = true;
      this.report(`cannot close the log: ${messageOf(error)}`);
    }
    clearTimeout(timer);
    return this.status();
  }
}
