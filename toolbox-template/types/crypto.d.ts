// The part of WebCrypto that a tool has.

declare var crypto: {
  /** @random */
  getRandomValues<T extends ArrayBufferView>(integers: T): T;
  /** @random */
  randomUUID(): `${string}-${string}-${string}-${string}-${string}`;
  readonly subtle: {
    /** `algorithm`: "SHA-1", "SHA-256", "SHA-384" or "SHA-512". */
    digest(algorithm: string | { name: string }, data: BufferSource): Promise<ArrayBuffer>;
  };
};
