// For editors and plain tsc, which cannot read other tools' schemas. When a tool is saved, each of
// its calls is checked against the schemas of the tool that it names.

declare module "std:tools" {
  export interface Tools {
    [name: string]: { request: unknown; result: ReturnType<JSON["parse"]> };
  }
}
