"""The help on each page, for someone who has never seen a neural network."""

from dataclasses import dataclass

from nnstudio.sdk import Text


@dataclass(frozen=True)
class PageHelp:
    purpose: Text
    next: Text
    words: dict[str, str]


NEXT_WITH_FORECAST = Text(
    "The first tab has the coming periods, with a button to save them. If it asks for values such as the weather, "
    "type or paste them. Later, load the latest rows as “New actuals” to move the forecast on without training again."
)
HELP = {
    "start": PageHelp(
        Text(
            "NN Studio learns from past cases in a table, and then predicts new ones. Your table needs one row for "
            "each case, a name above each column, and a column with the answer that you want predicted."
        ),
        Text(
            "Drop a spreadsheet on the window, or paste rows from Excel. With no data at hand, press “Try the "
            "example” on any card: it trains by itself and shows the results."
        ),
        {
            Text("Neural network"): Text(
                "A flexible formula whose numbers are adjusted until it fits your cases. You need not write it or "
                "know its shape."
            ),
            Text("Kind of job"): Text(
                "Each card is one. It knows its field's usual columns, settings and charts. If none fits, choose “Any "
                "table”."
            ),
            Text("Blank sheet"): Text(
                "An Excel file with the headings that a job expects. Fill it in, then open it with that card's “Use "
                "my data”."
            ),
            Text("Project file"): Text(
                "Holds your table, settings and trained models together. Your own spreadsheet is never changed."
            ),
        },
    ),
    "data": PageHelp(
        Text(
            "Check that the table was read as you meant it, and say which column to predict. Every change here can be "
            "undone, and none touches your file."
        ),
        Text(
            "Click the heading of the column to predict, look over the “Problems” tab, and press “Train”. If the "
            "columns look wrong, open “Reading options”."
        ),
        {
            Text("Target"): Text("The column to predict: a number such as a strength, or a class such as good or bad."),
            Text("Input"): Text(
                "A column that the model may look at. Use only what will be known at the moment when you predict."
            ),
            Text("Ignored"): Text(
                "Kept in the table, but hidden from the model. Serial numbers and names are ignored for you."
            ),
            Text("Time order"): Text(
                "A column of dates. With it, the model is tested on the latest rows, as it will be in use."
            ),
            Text("Leak"): Text(
                "An input that gives the answer away, often because it was recorded afterwards. The model then looks "
                "perfect, and fails in use."
            ),
            Text("Blank cells"): Text(
                "You need not fill them in. A blank input is filled for you, and a row with no target is not learned "
                "from."
            ),
        },
    ),
    "model": PageHelp(
        Text("Choose how to learn from the table. You can skip this page: the recommended model needs no settings."),
        Text(
            "Press “Train”. To follow a paper or MATLAB, first pick a model and its settings; point at any option to "
            "see what it does. “Compare all” trains each suitable model and ranks them."
        ),
        {
            Text("Hidden layer"): Text(
                "The units, or neurons, between the inputs and the answer. More of them can follow more intricate "
                "patterns, but need more rows."
            ),
            Text("Training method"): Text(
                "The rule by which a network's weights are improved, such as Levenberg-Marquardt."
            ),
            Text("Preprocessing"): Text(
                "Steps that prepare the columns: filling blanks, turning text into numbers, and putting all on one "
                "scale."
            ),
            Text("Test rows"): Text("Rows that are hidden while the model learns, and then used to score it."),
            Text("Cross-validation"): Text(
                "With few rows, each part of the table takes a turn as the test rows, so that the score depends less "
                "on luck."
            ),
            Text("Seed"): Text("Fixes the random choices. The same seed, table and settings give the same model."),
        },
    ),
    "training": PageHelp(
        Text(
            "The model is adjusted again and again, so that its answers come closer to the known ones. The curves "
            "show its error falling."
        ),
        Text(
            "Wait: the results open by themselves. “Stop” ends early and keeps the best model so far, and “Cancel” "
            "keeps nothing."
        ),
        {
            Text("Epoch"): Text("One pass through the training rows."),
            Text("Training error"): Text("The error on the rows that the model learns from. It nearly always falls."),
            Text("Validation error"): Text(
                "The error on rows that are set aside to tell when to stop. The model is kept as it was when this was "
                "lowest."
            ),
            Text("Overfitting"): Text(
                "Learning the noise in the rows instead of the pattern: the training error goes on falling while the "
                "validation error rises."
            ),
        },
    ),
    "results": PageHelp(
        Text("See how well the model does on rows that it has not seen, which is what you can expect of it in use."),
        Text(
            "Read the sentence at the top first. If the model is good enough, go to “Use”. If not, more rows or "
            "better inputs usually help more than other settings do."
        ),
        {
            Text("Yardstick"): Text(
                "A simple method, such as a straight line or always guessing the average. A model is worth using only "
                "if it does better."
            ),
            Text("MAE and RMSE"): Text(
                "The typical size of an error, in the target's own unit. RMSE gives more weight to large ones. Lower "
                "is better."
            ),
            Text("R²"): Text(
                "The share of the target's variation that the model explains: 1 is perfect, and 0 is no better than "
                "the average."
            ),
            Text("Accuracy"): Text(
                "The share of rows that are given the right class. It flatters a model when one class is rare."
            ),
            Text("AUC"): Text("How well the model tells two classes apart: 0.5 is chance, and 1 is perfect."),
            Text("Runs"): Text("Each training is kept in the list on the right. Click one to see it and use it."),
        },
    ),
    "use": PageHelp(
        Text("Put the trained model to work on new cases, or take it away to another program."),
        Text(
            "Drop a file of new rows here, then press “Save predictions”. It needs the same input columns as the "
            "training table, in any order. The other tabs try out single cases and export the model."
        ),
        {
            Text("<target>_predicted"): Text(
                "The model's answer for the row. These column names are the same in every language, so that your "
                "formulas keep working."
            ),
            Text("_lower and _upper"): Text("The 95% band: about 19 true values in 20 should lie between them."),
            Text("probability_<class>"): Text("How likely the row is to be of that class, from 0 to 1."),
            Text("flags"): Text(
                "Names the inputs that were blank, new, or beyond anything in the training rows. Trust those "
                "predictions less."
            ),
        },
    ),
}
