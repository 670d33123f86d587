// The package's index would bring in ajv.
import SchemaForm, { type FormProps } from "@rjsf/core/lib/components/Form.js";
import getDefaultRegistry from "@rjsf/core/lib/getDefaultRegistry.js";
import type { IconButtonProps, ValidatorType, WidgetProps } from "@rjsf/utils";
import { type Schema, validate } from "jsonschema";
import type { ReactNode } from "react";
import type { Json, JsonSchema } from "#core";

const { TextWidget, TextareaWidget } = getDefaultRegistry().widgets;

/** It only picks the branch of a union that a value is in. ajv would need `eval`, which the page forbids. */
const validator: ValidatorType = {
  isValid: (schema, value, { definitions }) =>
    validate(value, { ...schema, definitions } as Schema, { required: true }).valid,
  validateFormData: () => ({ errors: [], errorSchema: {} }),
  rawValidation: () => ({}),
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

interface Props {
  schema: JsonSchema;
  value?: Json;
  onChange(value: Json): void;
}

export default function SchemaFields({ schema, value, onChange }: Props): ReactNode {
  return (
    <SchemaForm
      {...{ schema, validator, templates }}
      tagName="div"
      formData={value}
      // The browser's picker for a date and time works in local time, and would change the value.
      widgets={{ TextWidget: Text, DateTimeWidget: Text }}
      uiSchema={{ "ui:globalOptions": { orderable: false } }}
      // A default informs the caller, and is the tool's to apply.
      experimental_defaultFormStateBehavior={{ emptyObjectFields: "populateRequiredDefaults" }}
      onChange={({ formData }) => onChange(formData)}
    />
  );
}
