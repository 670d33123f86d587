// Web streams, and what is built on them.

interface QueuingStrategy<T = unknown> {
  highWaterMark?: number;
  size?(chunk: T): number;
}
declare var CountQueuingStrategy: new (init: { highWaterMark: number }) => QueuingStrategy;
declare var ByteLengthQueuingStrategy: new (init: {
  highWaterMark: number;
}) => QueuingStrategy<ArrayBufferView>;

/** What a stream gives where nothing says what: as with `JSON.parse`, it is not checked. */
type UntypedChunk = ReturnType<JSON["parse"]>;
type ReadableStreamReadResult<T> = { done: false; value: T } | { done: true; value: undefined };

interface ReadableWritablePair<R = UntypedChunk, W = UntypedChunk> {
  readonly readable: ReadableStream<R>;
  readonly writable: WritableStream<W>;
}

interface StreamPipeOptions {
  preventAbort?: boolean;
  preventCancel?: boolean;
  preventClose?: boolean;
  signal?: AbortSignal;
}

interface UnderlyingSource<Controller> {
  start?(controller: Controller): unknown;
  pull?(controller: Controller): unknown;
  cancel?(reason: unknown): unknown;
}

declare class ReadableStream<R = UntypedChunk> {
  constructor(
    source: UnderlyingSource<ReadableByteStreamController> & {
      type: "bytes";
      autoAllocateChunkSize?: number;
    },
    strategy?: { highWaterMark?: number },
  );
  constructor(
    source?: UnderlyingSource<ReadableStreamDefaultController<R>>,
    strategy?: QueuingStrategy<R>,
  );
  static from<R>(chunks: Iterable<R> | AsyncIterable<R>): ReadableStream<R>;
  readonly locked: boolean;
  cancel(reason?: unknown): Promise<void>;
  getReader(options: { mode: "byob" }): ReadableStreamBYOBReader;
  getReader(): ReadableStreamDefaultReader<R>;
  pipeThrough<T>(pair: ReadableWritablePair<T, R>, options?: StreamPipeOptions): ReadableStream<T>;
  pipeTo(target: WritableStream<R>, options?: StreamPipeOptions): Promise<void>;
  tee(): [ReadableStream<R>, ReadableStream<R>];
  values(options?: { preventCancel?: boolean }): AsyncIterableIterator<R>;
  [Symbol.asyncIterator](): AsyncIterableIterator<R>;
}

declare class ReadableStreamDefaultReader<R = UntypedChunk> {
  constructor(stream: ReadableStream<R>);
  readonly closed: Promise<void>;
  read(): Promise<ReadableStreamReadResult<R>>;
  cancel(reason?: unknown): Promise<void>;
  releaseLock(): void;
}

declare class ReadableStreamBYOBReader {
  constructor(stream: ReadableStream<Uint8Array>);
  readonly closed: Promise<void>;
  read<T extends ArrayBufferView>(
    view: T,
    options?: { min?: number },
  ): Promise<ReadableStreamReadResult<T>>;
  cancel(reason?: unknown): Promise<void>;
  releaseLock(): void;
}

declare class ReadableStreamDefaultController<R = UntypedChunk> {
  private constructor();
  readonly desiredSize: number | null;
  enqueue(chunk: R): void;
  close(): void;
  error(reason?: unknown): void;
}

declare class ReadableByteStreamController {
  private constructor();
  readonly byobRequest: ReadableStreamBYOBRequest | null;
  readonly desiredSize: number | null;
  enqueue(chunk: ArrayBufferView): void;
  close(): void;
  error(reason?: unknown): void;
}

declare class ReadableStreamBYOBRequest {
  private constructor();
  readonly view: ArrayBufferView | null;
  respond(bytesWritten: number): void;
  respondWithNewView(view: ArrayBufferView): void;
}

declare class WritableStream<W = UntypedChunk> {
  constructor(
    sink?: {
      start?(controller: WritableStreamDefaultController): unknown;
      write?(chunk: W, controller: WritableStreamDefaultController): unknown;
      close?(): unknown;
      abort?(reason: unknown): unknown;
    },
    strategy?: QueuingStrategy<W>,
  );
  readonly locked: boolean;
  abort(reason?: unknown): Promise<void>;
  close(): Promise<void>;
  getWriter(): WritableStreamDefaultWriter<W>;
}

declare class WritableStreamDefaultWriter<W = UntypedChunk> {
  constructor(stream: WritableStream<W>);
  readonly closed: Promise<void>;
  readonly ready: Promise<void>;
  readonly desiredSize: number | null;
  write(chunk: W): Promise<void>;
  abort(reason?: unknown): Promise<void>;
  close(): Promise<void>;
  releaseLock(): void;
}

declare class WritableStreamDefaultController {
  private constructor();
  readonly signal: AbortSignal;
  error(reason?: unknown): void;
}

declare class TransformStream<I = UntypedChunk, O = UntypedChunk> {
  constructor(
    transformer?: {
      start?(controller: TransformStreamDefaultController<O>): unknown;
      transform?(chunk: I, controller: TransformStreamDefaultController<O>): unknown;
      flush?(controller: TransformStreamDefaultController<O>): unknown;
      cancel?(reason: unknown): unknown;
    },
    writableStrategy?: QueuingStrategy<I>,
    readableStrategy?: QueuingStrategy<O>,
  );
  readonly readable: ReadableStream<O>;
  readonly writable: WritableStream<I>;
}

declare class TransformStreamDefaultController<O = UntypedChunk> {
  private constructor();
  readonly desiredSize: number | null;
  enqueue(chunk: O): void;
  error(reason?: unknown): void;
  terminate(): void;
}

interface TextEncoderStream extends ReadableWritablePair<Uint8Array<ArrayBuffer>, string> {}
declare var TextEncoderStream: new () => TextEncoderStream;

interface TextDecoderStream extends ReadableWritablePair<string, BufferSource> {}
declare var TextDecoderStream: new (
  ...args: ConstructorParameters<typeof TextDecoder>
) => TextDecoderStream;

type CompressionFormat = "gzip" | "deflate" | "deflate-raw";

interface CompressionStream extends ReadableWritablePair<Uint8Array<ArrayBuffer>, BufferSource> {}
declare var CompressionStream: new (format: CompressionFormat) => CompressionStream;

interface DecompressionStream extends CompressionStream {}
declare var DecompressionStream: new (format: CompressionFormat) => DecompressionStream;

type BlobPart = string | BufferSource | Blob;

declare class Blob {
  constructor(parts?: Iterable<BlobPart>, options?: { type?: string });
  readonly size: number;
  readonly type: string;
  slice(start?: number, end?: number, type?: string): Blob;
  stream(): ReadableStream<Uint8Array<ArrayBuffer>>;
  text(): Promise<string>;
  bytes(): Promise<Uint8Array<ArrayBuffer>>;
  arrayBuffer(): Promise<ArrayBuffer>;
}

declare class File extends Blob {
  constructor(
    parts: Iterable<BlobPart>,
    name: string,
    options?: { type?: string; lastModified?: number },
  );
  readonly name: string;
  readonly lastModified: number;
}

type FormDataEntryValue = string | File;

/** As the body of a `fetch`, it is sent as multipart/form-data. */
declare class FormData {
  append(name: string, value: string | Blob, filename?: string): void;
  set(name: string, value: string | Blob, filename?: string): void;
  get(name: string): FormDataEntryValue | null;
  getAll(name: string): FormDataEntryValue[];
  has(name: string): boolean;
  delete(name: string): void;
  forEach(visit: (value: FormDataEntryValue, name: string, form: this) => void): void;
  keys(): IteratorObject<string, undefined>;
  values(): IteratorObject<FormDataEntryValue, undefined>;
  entries(): IteratorObject<[string, FormDataEntryValue], undefined>;
  [Symbol.iterator](): IteratorObject<[string, FormDataEntryValue], undefined>;
}
