// A campaign as the command line asks for it, for `fuzz` and `nightly`.
#pragma once

#include "campaign/supervisor.h"
#include "cli/command.h"
#include "cli/progress.h"

namespace viewfuzz {

std::vector<Flags> campaign_flags();

// Its time counts from this call.
CampaignSettings settings_of(const Arguments& arguments);
Clock::time_point deadline_of(const Arguments& arguments);

// A gate is a run that nobody watches, so that its exit code is all that anyone sees.
enum class Purpose : std::uint8_t { exploring, gate };

// Why a run that was given no --device should not have ended up on the CPU, or empty. `before` are
// the database's campaigns.
std::string why_gpu_is_missed(const Environment& found, const std::vector<Campaign>& before,
                              Purpose purpose);

// Why a campaign has tested too little to pass for a clean one, or empty.
std::string why_too_little(const CampaignSettings& settings, const CampaignTotals& totals,
                           bool was_stopped, Purpose purpose);

// Both of those are problems too. The first is thrown as a UserError, before anything is stored.
CampaignEnd run_with_progress(const CampaignSettings& settings, Progress& progress,
                              Purpose purpose);

}  // namespace viewfuzz
