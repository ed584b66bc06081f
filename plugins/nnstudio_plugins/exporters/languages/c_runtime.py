"""The parts of the C file that are the same for every model."""

USAGE = """\
Fill one nn_input for each input below, in their order, and call nn_predict:
    nn_input inputs[NN_INPUTS] = {{.number = 1.5}, {.text = "north"}};
    double results[NN_RESULTS];
    nn_predict(inputs, results);
A blank is NAN or NULL. Text is UTF-8. A date is days since 1970, as from nn_date(2024, 12, 31).
For a result that is a label, nn_label(k, results[k]) gives its text.
Do not compile with -ffast-math, which loses blanks. To try it, with an argument for each input:
    cc -DNN_MAIN THIS_FILE.c -lm -o model"""
HELPERS = r"""
static inline double sign_of(double x) { return x > 0 ? 1 : x < 0 ? -1 : x; }
static inline double larger(double a, double b) { return isnan(a) || a > b ? a : b; }
static inline double smaller(double a, double b) { return isnan(a) || a < b ? a : b; }
static inline double filled(double x, double instead) { return isnan(x) ? instead : x; }
static inline double finite_only(double x) { return isinf(x) ? NAN : x; }

static inline double total(const double *a, int n) {
    double sum = 0;
    for (int i = 0; i < n; i++) sum += a[i];
    return sum;
}

static inline double dot(const double *a, const double *b, int n) {
    double sum = 0;
    for (int i = 0; i < n; i++) sum += a[i] * b[i];
    return sum;
}

static inline double distance(const double *a, const double *b, int n) {
    double sum = 0;
    for (int i = 0; i < n; i++) sum += (a[i] - b[i]) * (a[i] - b[i]);
    return sum;
}

static inline int largest_at(const double *a, int n) {
    int best = 0;
    for (int i = 1; i < n; i++) if (a[i] > a[best] || isnan(a[i])) best = i;
    return best;
}

static inline int count_up_to(double x, const double *knots, int n) {
    while (n > 0 && x < knots[n - 1]) n--;
    return n;
}

/* Whether two texts differ only in spaces and capitals. */
static inline int alike(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strspn(a, " \t\r\n");
        b += strspn(b, " \t\r\n");
        if (*a + 32 * (*a >= 'A' && *a <= 'Z') != *b + 32 * (*b >= 'A' && *b <= 'Z')) return 0;
        if (!*a) return 1;
    }
}

static inline int position(const char *text, const char *const *labels, int n) {
    if (!text || alike(text, "")) return n + 1;
    for (int i = 0; i < n; i++) if (!strcmp(text, labels[i])) return i;
    for (int i = 0; i < n; i++) if (alike(text, labels[i])) return i;
    return n;
}

double nn_date(int year, int month, int day) {
    long y = year - (month < 3);
    return 365 * y + y / 4 - y / 100 + y / 400 + (153 * ((month + 9) % 12) + 2) / 5 + day - 719469L;
}
"""
MAIN = r"""
#ifdef NN_MAIN
#include <stdio.h>
#include <stdlib.h>

int main(int count, char **words) {
    nn_input inputs[NN_INPUTS];
    double results[NN_RESULTS];
    if (count != NN_INPUTS + 1) {
        fprintf(stderr, "Give a value for each input, or \"\" for a blank:\n");
        for (int k = 0; k < NN_INPUTS; k++) fprintf(stderr, "  %s\n", nn_input_names[k]);
        return 2;
    }
    for (int k = 0; k < NN_INPUTS; k++) {
        int year, month, day, hour = 0, minute = 0, read = 1;
        double second = 0;
        char *word = words[k + 1], *end;
        inputs[k] = (nn_input){NAN, word};
        if (*word && nn_input_kinds[k] == 'n') {
            inputs[k].number = strtod(word, &end);
            read = !*end;
        } else if (*word && nn_input_kinds[k] == 'd') {
            read = sscanf(word, "%d-%d-%d%*c%d:%d:%lf", &year, &month, &day, &hour, &minute, &second) >= 3;
            if (read) inputs[k].number = nn_date(year, month, day) + (hour * 3600.0 + minute * 60 + second) / 86400;
        }
        if (!read) {
            fprintf(stderr, "Give numbers like 1234.5 and dates like 2024-12-31, not: %s\n", word);
            return 2;
        }
    }
    nn_predict(inputs, results);
    for (int k = 0; k < NN_RESULTS; k++) {
        if (nn_label(k, results[k])) printf("%s = %s\n", nn_result_names[k], nn_label(k, results[k]));
        else printf("%s = %.12g\n", nn_result_names[k], results[k]);
    }
    return 0;
}
#endif
"""
