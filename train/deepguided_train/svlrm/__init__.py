"""Training and import of the models that cv::SVLRM runs."""
