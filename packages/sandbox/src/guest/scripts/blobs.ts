import { type MultipartPart, parseMultipart } from "@remix-run/multipart-parser";
import File from "fetch-blob/file.js";
import Blob from "fetch-blob/index.js";
import { FormData, formDataToBlob } from "formdata-polyfill/esm.min.js";
import type { Library } from "../bridge.js";

const UNLIMITED = { maxFileSize: Infinity, maxParts: Infinity, maxTotalSize: Infinity };

Object.defineProperty(Blob.prototype, "bytes", {
  configurable: true,
  writable: true,
  async value(this: Blob): Promise<Uint8Array> {
    return new Uint8Array(await this.arrayBuffer());
  },
});

/** The form that a body of this content type holds. */
function readForm(bytes: Uint8Array, type: string): unknown {
  const form = new FormData();
  const [, quoted, boundary = quoted] =
    /^multipart\/form-data\s*;.*\bboundary=(?:"(.+?)"|([^\s;]+))/i.exec(type) ?? [];
  if (boundary) {
    for (const part of partsOf(bytes, boundary)) {
      const { name = "", filename, mediaType = "text/plain" } = part;
      const file = filename && new File([part.bytes], unescaped(filename), { type: mediaType });
      form.append(unescaped(name), file || part.text);
    }
  } else if (/^application\/x-www-form-urlencoded\b/i.test(type)) {
    for (const [name, value] of new URLSearchParams(new TextDecoder().decode(bytes)))
      form.append(name, value);
  } else throw new TypeError(`A body of type "${type}" is no form.`);
  return form;
}

/** A form's names have their line breaks and quotes escaped, and nothing else. */
function unescaped(name: string): string {
  return name.replace(/%0A|%0D|%22/g, decodeURIComponent);
}

function partsOf(bytes: Uint8Array, boundary: string): MultipartPart[] {
  try {
    return [...parseMultipart(bytes, { boundary, ...UNLIMITED })];
  } catch (cause) {
    throw new TypeError("The body is not a whole multipart form.", { cause });
  }
}

const blobs: Library = (bridge) => {
  // A blob makes its stream of the global class.
  bridge.load("web");
  return { Blob, File, FormData, formDataToBlob, readForm };
};

export default blobs;
