/* Who will be where, given the engine's trial. */
#include "kubemodel/question.h"

#include "engine/trial.h"

bool question_stays(const Question *question, const Resident *resident)
{
    return !question->trial || resident->job == NO_ID ||
           !trial_is_leaving(question->trial, resident->job);
}

size_t question_count_staying(const Question *question, const GPtrArray *residents, size_t enough)
{
    size_t count = 0;
    for (guint i = 0; residents && i < residents->len && count < enough; i++)
        count += question_stays(question, residents->pdata[i]);
    return count;
}

typedef struct {
    const Constraints *constraints;
    GArray *list;
} Gathering;

static void gather(void *context, const Arrival *arrival)
{
    Gathering *gathering = context;
    const Constraint *constraint = constraints_find(gathering->constraints, arrival->constraint);
    if (!constraint)
        return;
    Neighbour neighbour = {constraint->pod, constraint->labels, arrival->node};
    LIST_ADD(gathering->list, neighbour, NULL);
}

GArray *question_arrivals(const Question *question, NodeId node)
{
    Gathering gathering = {question->mirror->constraints};
    if (question->trial)
        trial_each_arrival(question->trial, node, gather, &gathering);
    return gathering.list;
}

GArray *question_neighbours(const Question *question)
{
    if (question->ever)
        return NULL;
    const Host *host = question->host;
    GArray *list = question_arrivals(question, host->id);
    for (guint i = 0; i < host->residents->len; i++) {
        const Resident *resident = host->residents->pdata[i];
        Neighbour neighbour = {resident->pod, resident->pod->labels, host->id};
        if (question_stays(question, resident))
            LIST_ADD(list, neighbour, NULL);
    }
    return list;
}

static void count(void *total, const Arrival *arrival G_GNUC_UNUSED)
{
    ++*(size_t *)total;
}

size_t question_count_arrivals(const Question *question)
{
    size_t total = 0;
    if (question->trial)
        trial_each_arrival(question->trial, question->host->id, count, &total);
    return total;
}
