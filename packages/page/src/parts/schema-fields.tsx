// The package's index would bring in ajv.
import SchemaForm, { type FormProps } from "@rjsf/core/lib/components/Form.js";
import getDefaultRegistry from "@rjsf/core/lib/getDefaultRegistry.js";
import {
  englishStringTranslator,
  type IconButtonProps,
  TranslatableString,
  type ValidatorType,
  type WidgetProps,
} from "@rjsf/utils";
import { type Schema, validate } from "jsonschema";
import { type ReactNode, useMemo } from "react";
import type { Json, JsonSchema } from "#core";
import { forForm } from "./form-schema.js";

const { TextWidget, TextareaWidget, SelectWidget } = getDefaultRegistry().widgets;

/** It only picks the branch of a union that a value is in. ajv would need `eval`, which the page forbids. */
const validator: ValidatorType = {
  isValid: (schema, value, { definitions }) =>
    validate(value, { ...schema, definitions } as Schema, { required: true }).valid,
  validateFormData: () => ({ errors: [], errorSchema: {} }),
  rawValidation: () => ({}),
};

const WORDS: Partial<Record<TranslatableString, TranslatableString>> = {
  [TranslatableString.KeyLabel]: "Name" as TranslatableString,
  [TranslatableString.CycleDetected]:
    "This field has one of its own kind in it." as TranslatableString,
  [TranslatableString.ExpandButton]: "Fill it in" as TranslatableString,
};

const button =
  (text: string) =>
  ({ id, onClick, disabled }: IconButtonProps): ReactNode => (
    <button type="button" {...{ id, onClick, disabled }}>
      {text}
    </button>
  );

const templates: FormProps["templates"] = {
  ButtonTemplates: {
    AddButton: button("Add"),
    RemoveButton: button("Remove"),
    SubmitButton: () => null,
  },
  DescriptionFieldTemplate: ({ id, description }) =>
    description ? (
      <p id={id} className="hint">
        {description}
      </p>
    ) : null,
  OptionalDataControlsTemplate: ({ id, onAddClick, onRemoveClick }) => (
    <button type="button" id={id} className="optional" onClick={onAddClick ?? onRemoveClick}>
      {onAddClick ? "Include" : "Leave out"}
    </button>
  ),
  UnsupportedFieldTemplate: () => <p className="hint">Give this field in the JSON view.</p>,
};

/** A one-line input would drop the line ends of pasted text. */
function Text(props: WidgetProps): ReactNode {
  const isText = props.schema.type === "string";
  const Widget = isText ? TextareaWidget : TextWidget;
  // Text may be empty though it is required.
  const options = isText && props.required ? { ...props.options, emptyValue: "" } : props.options;
  return Widget && <Widget {...props} options={options} />;
}

/** The library gives no label to the menu of a union's branches. */
function Menu(props: WidgetProps): ReactNode {
  const isBranch = /__(any|one)of_select$/.test(props.id);
  return (
    <>
      {isBranch && (
        <label htmlFor={props.id} className="hint">
          Kind of {props.name.replace(/__\w+$/, "") || "request"}
        </label>
      )}
      {SelectWidget && <SelectWidget {...props} />}
    </>
  );
}

interface Props {
  schema: JsonSchema;
  value?: Json;
  onChange(value: Json): void;
}

export default function SchemaFields({ schema, value, onChange }: Props): ReactNode {
  return (
    <SchemaForm
      {...{ validator, templates }}
      schema={useMemo(() => forForm(schema), [schema])}
      translateString={(text, parts) => englishStringTranslator(WORDS[text] ?? text, parts)}
      tagName="div"
      formData={value}
      // The browser's picker for a date and time works in local time, and would change the value.
      widgets={{ TextWidget: Text, DateTimeWidget: Text, SelectWidget: Menu }}
      uiSchema={{
        "ui:globalOptions": {
          orderable: false,
          enableOptionalDataFieldForType: ["object", "array"],
        },
      }}
      experimental_defaultFormStateBehavior={{ emptyObjectFields: "populateRequiredDefaults" }}
      onChange={({ formData }) => onChange(formData)}
    />
  );
}
