import { join } from "node:path";
import { Project, ts } from "ts-morph";
import { ROOT } from "./compile.ts";

/** Opens a program in the language service. Each question is asked where its text first stands. */
export function editorFor(path: string, program: string) {
  const project = new Project({
    tsConfigFilePath: join(ROOT, "tsconfig.json"),
    skipAddingFilesFromTsConfig: true,
  });
  const file = project.createSourceFile(path, program, { overwrite: true }).getFilePath();
  const service = project.getLanguageService().compilerObject;
  return {
    hover: (text: string) => {
      const info = service.getQuickInfoAtPosition(file, program.indexOf(text))!;
      return {
        signature: ts.displayPartsToString(info.displayParts),
        doc: ts.displayPartsToString(info.documentation),
        tags: info.tags?.map((tag) => tag.name),
      };
    },
    completions: (text: string) =>
      service
        .getCompletionsAtPosition(file, program.indexOf(text), {})!
        .entries.map(({ name }) => name),
    /** The source of the declaration that go-to-definition lands on. */
    definition: (text: string) => {
      const target = service.getDefinitionAtPosition(file, program.indexOf(text))![0]!;
      const { start, length } = target.contextSpan ?? target.textSpan;
      return service
        .getProgram()!
        .getSourceFile(target.fileName)!
        .text.slice(start, start + length);
    },
  };
}
