/* The constraints between pods: affinity, anti-affinity and topology spread. */
#pragma once

#include "kubemodel/question.h"

Objection peers_check(const Question *question);
